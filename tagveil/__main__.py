from tagveil.cli import main

main()
