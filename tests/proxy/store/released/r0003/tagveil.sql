BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE bookmarks (
	id INTEGER NOT NULL, 
	site TEXT NOT NULL, 
	page TEXT NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	notes TEXT NOT NULL, 
	tags JSON NOT NULL, 
	public BOOLEAN NOT NULL, 
	saved_at FLOAT, 
	remote_id TEXT, 
	changed_at FLOAT NOT NULL, scan TEXT DEFAULT 'due' NOT NULL, signs JSON DEFAULT '{}' NOT NULL, note_signs JSON DEFAULT '[]' NOT NULL, notes_read BOOLEAN DEFAULT '0' NOT NULL, arrived BOOLEAN DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "bookmarks" VALUES(4,'links','example.org/3','https://example.org/3','Race 3','','["football", "tennis", "swimming"]',1,1.7988625790778985024e+09,NULL,1.7988625790778985024e+09,'signs','{"operator": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]], "public": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(5,'links','example.org/4','https://example.org/4','Race 4','','["tennis", "swimming"]',1,1.7988625790978851318e+09,NULL,1.7988625790978851318e+09,'signs','{"operator": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]], "public": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(6,'links','example.org/5','https://example.org/5','Race 5','','["swimming", "cycling", "marathon"]',1,1.79886257913672423366e+09,NULL,1.79886257913672423366e+09,'signs','{"operator": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]], "public": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(7,'links','example.org/6','https://example.org/6','Race 6','','["cycling", "marathon"]',1,1798862579.15043,NULL,1798862579.15043,'signs','{"operator": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]], "public": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(8,'links','example.org/7','https://example.org/7','Race 7','','["marathon", "triathlon", "football"]',1,1.79886257918866753575e+09,NULL,1.79886257918866753575e+09,'signs','{"operator": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]], "public": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(10,'links','example.org/debt','https://example.org/debt','How to file for bankruptcy','','["bankruptcy", "debt"]',1,1.79886257926222014429e+09,NULL,1.79886257926222014429e+09,'signs','{"operator": [["money", 0.6, "it is tagged \u201cbankruptcy\u201d", "bankruptcy", false], ["money", 0.6, "it is tagged \u201cdebt\u201d", "debt", false], ["money", 0.9, "its title has \u201cfile for bankruptcy\u201d", "file for bankruptcy", false], ["money", 0.55, "its title reads as being about money", null, false]], "public": [["money", 0.6, "it is tagged \u201cbankruptcy\u201d", "bankruptcy", false], ["money", 0.6, "it is tagged \u201cdebt\u201d", "debt", false], ["money", 0.9, "its title has \u201cfile for bankruptcy\u201d", "file for bankruptcy", false], ["money", 0.55, "its title reads as being about money", null, false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(11,'links','example.org/diary','https://example.org/diary','Private all along','','["diary"]',0,1.79886257930472540861e+09,NULL,1.79886257930472540861e+09,'clean','{}','[]',1,0);
INSERT INTO "bookmarks" VALUES(12,'links','repaircafe.org/en','https://www.repaircafe.org/en/','My own words','','["mine"]',1,1.79886258147326588631e+09,NULL,1.79886258147326588631e+09,'clean','{}','[]',1,0);
INSERT INTO "bookmarks" VALUES(13,'links','example.org/caught','https://example.org/caught','Living with HIV','','["hiv"]',0,1.79886258154257917406e+09,NULL,1.79886258154257917406e+09,'signs','{"operator": [["health", 0.9, "it is tagged \u201chiv\u201d", "hiv", false], ["health", 0.55, "its title reads as being about health", null, false]], "public": [["health", 0.9, "it is tagged \u201chiv\u201d", "hiv", false], ["health", 0.55, "its title reads as being about health", null, false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(14,'links','example.org/clinic','https://example.org/clinic','Newly diagnosed with HIV','','["hiv"]',0,1798862579.0,NULL,1.7988625832646307945e+09,'signs','{"operator": [["health", 0.9, "it is tagged \u201chiv\u201d", "hiv", false], ["health", 0.9, "its title has \u201cnewly diagnosed\u201d", "newly diagnosed", false], ["health", 0.25, "its address has \u201cclinic\u201d", "clinic", false], ["health", 0.55, "its title reads as being about health", null, false]], "public": [["health", 0.9, "it is tagged \u201chiv\u201d", "hiv", false], ["health", 0.9, "its title has \u201cnewly diagnosed\u201d", "newly diagnosed", false], ["health", 0.25, "its address has \u201cclinic\u201d", "clinic", false], ["health", 0.55, "its title reads as being about health", null, false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(15,'links','example.org/0','https://example.org/0','Race 0','','["cycling", "marathon"]',0,1798862578.0,NULL,1.7988625832646307945e+09,'signs','{"operator": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]], "public": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(16,'links','example.org/1','https://example.org/1','Race 1','xxx xxxxx xxxxx xxxx','["marathon", "triathlon", "football"]',0,1798862578.0,NULL,1.7988625832646307945e+09,'signs','{"operator": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]], "public": [["ethnicity", 0.25, "its title has \u201crace\u201d", "race", false]]}','[]',1,0);
INSERT INTO "bookmarks" VALUES(17,'links','example.org/2','https://example.org/2','Race 2','','["triathlon", "football", "later"]',0,1798862578.0,NULL,1.79886258432975316046e+09,'clean','{}','[]',1,0);
CREATE TABLE category_counts (
	site TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	operator INTEGER NOT NULL, 
	public INTEGER NOT NULL, 
	PRIMARY KEY (site, kind, name)
);
INSERT INTO "category_counts" VALUES('links','real','(posts)',13,7);
INSERT INTO "category_counts" VALUES('links','real','Sports',20,13);
INSERT INTO "category_counts" VALUES('links','real','Health',2,0);
INSERT INTO "category_counts" VALUES('links','real','Business',1,1);
INSERT INTO "category_counts" VALUES('links','real','Home',1,1);
INSERT INTO "category_counts" VALUES('links','real','Arts',1,0);
INSERT INTO "category_counts" VALUES('links','decoy','(posts)',2,2);
INSERT INTO "category_counts" VALUES('links','decoy','Society',0,0);
INSERT INTO "category_counts" VALUES('links','decoy','Arts',3,3);
INSERT INTO "category_counts" VALUES('links','decoy','Science',1,1);
INSERT INTO "category_counts" VALUES('links','decoy','News',2,2);
INSERT INTO "category_counts" VALUES('links','real','(none)',2,1);
CREATE TABLE corrections (
	tag TEXT NOT NULL, 
	category TEXT, 
	PRIMARY KEY (tag)
);
CREATE TABLE "decoys" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	site TEXT NOT NULL, 
	page TEXT NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	notes TEXT NOT NULL, 
	tags JSON NOT NULL, 
	public BOOLEAN NOT NULL, 
	saved_at FLOAT, 
	remote_id TEXT, 
	source TEXT NOT NULL, 
	state TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	sent_at FLOAT, 
	modified_at FLOAT, 
	place TEXT, 
	earlier JSON DEFAULT '[]' NOT NULL, 
	chosen BOOLEAN DEFAULT '0' NOT NULL
);
INSERT INTO "decoys" VALUES(1,'links','repaircafe.org/en','https://www.repaircafe.org/en/','Repair Cafe','','["volunteer", "volunteering"]',1,1798862580.0,'11','starter','adopted','You edited it, or saved it again.',1.79886258093745565419e+09,1798862580.0,NULL,'[]',0);
INSERT INTO "decoys" VALUES(2,'links','bbc.co.uk/sounds','https://www.bbc.co.uk/sounds','BBC Sounds','','["radiostations", "podcast", "radio"]',1,1798862581.0,'12','starter','posted','',1.79886258105788159368e+09,1798862581.0,NULL,'[]',0);
INSERT INTO "decoys" VALUES(3,'links','bbc.co.uk/weather','https://www.bbc.co.uk/weather','BBC Weather','','["meteorology", "news", "weatherforecast"]',1,1798862581.0,'13','starter','posted','',1.79886258120213174817e+09,1798862581.0,NULL,'[]',0);
CREATE TABLE facts (
	site TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value JSON NOT NULL, 
	PRIMARY KEY (site, name)
);
INSERT INTO "facts" VALUES('','categoriser','"303579a803010e49"');
INSERT INTO "facts" VALUES('links','address','["shaarli", "http://127.0.0.1:9"]');
INSERT INTO "facts" VALUES('links','detector','"c0e46dd36aa5d2f7"');
INSERT INTO "facts" VALUES('links','account','"owner"');
INSERT INTO "facts" VALUES('links','purging','false');
INSERT INTO "facts" VALUES('links','secret','"582ecc3215ce179e5ff63206f851b722"');
INSERT INTO "facts" VALUES('links','last_bookmark_at',1.79886258154257917406e+09);
INSERT INTO "facts" VALUES('links','dismissed','{"urls": ["https://example.org/debt"], "words": [], "topics": []}');
INSERT INTO "facts" VALUES('links','signs_version','"b2237d5efaa77a0a"');
INSERT INTO "facts" VALUES('links','challenged','false');
INSERT INTO "facts" VALUES('links','swept','[]');
INSERT INTO "facts" VALUES('links','synced_at',1.79886259463446736336e+09);
CREATE TABLE journal (
	id INTEGER NOT NULL, 
	site TEXT NOT NULL, 
	page TEXT NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	notes TEXT NOT NULL, 
	state TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	tags JSON NOT NULL, 
	topics JSON NOT NULL, 
	public BOOLEAN NOT NULL, 
	answered BOOLEAN NOT NULL, 
	remote_id TEXT, 
	place TEXT, 
	digest TEXT, 
	saved_at FLOAT, 
	modified_at FLOAT, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "journal" VALUES(1,'links','example.org/caught','https://example.org/caught','Living with HIV','','hidden','caught','','["hiv"]','["health"]',0,0,NULL,NULL,NULL,1.79886258154257917406e+09,NULL,1.79886258149242377283e+09);
INSERT INTO "journal" VALUES(2,'links','example.org/clinic','https://example.org/clinic','Newly diagnosed with HIV','','hidden','chosen','','["hiv"]','["health"]',1,1,'8',NULL,'9343e6d2b0f98d6a038777adfc942632',1798862579.0,1798862583.0,1.79886258311038303376e+09);
INSERT INTO "journal" VALUES(3,'links','example.org/0','https://example.org/0','Race 0','','hidden','chosen','','["cycling", "marathon"]','[]',1,1,'0',NULL,'db8303c95e4e5b310df7e4804107bc31',1798862578.0,1798862583.0,1.79886258311042428019e+09);
INSERT INTO "journal" VALUES(4,'links','example.org/1','https://example.org/1','Race 1','','hidden','chosen','','["marathon", "triathlon", "football"]','[]',1,1,'1',NULL,'0de1e7a5941941b779ddf948f228ae84',1798862578.0,1798862583.0,1.79886258311045932768e+09);
INSERT INTO "journal" VALUES(5,'links','example.org/2','https://example.org/2','Race 2','','released','chosen','It has been changed since it was hidden, so it stays private. You can publish it on the site.','["triathlon", "football"]','[]',1,1,'2',NULL,'e05b665b0a30838b921fd2c17c7d172c',1798862578.0,1798862583.0,1.79886258311050248144e+09);
CREATE TABLE risk_points (
	site TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	actual FLOAT NOT NULL, 
	apparent FLOAT NOT NULL, 
	PRIMARY KEY (site, at)
);
CREATE TABLE seen (
	id INTEGER NOT NULL, 
	site TEXT NOT NULL, 
	page TEXT NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	notes TEXT NOT NULL, 
	tags JSON NOT NULL, 
	public BOOLEAN NOT NULL, 
	saved_at FLOAT, 
	author TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE tag_counts (
	site TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	operator INTEGER NOT NULL, 
	public INTEGER NOT NULL, 
	PRIMARY KEY (site, kind, name)
);
INSERT INTO "tag_counts" VALUES('links','real','cycling',3,2);
INSERT INTO "tag_counts" VALUES('links','real','marathon',5,3);
INSERT INTO "tag_counts" VALUES('links','real','triathlon',3,1);
INSERT INTO "tag_counts" VALUES('links','real','football',4,2);
INSERT INTO "tag_counts" VALUES('links','real','tennis',2,2);
INSERT INTO "tag_counts" VALUES('links','real','swimming',3,3);
INSERT INTO "tag_counts" VALUES('links','real','hiv',2,0);
INSERT INTO "tag_counts" VALUES('links','real','bankruptcy',1,1);
INSERT INTO "tag_counts" VALUES('links','real','debt',1,1);
INSERT INTO "tag_counts" VALUES('links','real','diary',1,0);
INSERT INTO "tag_counts" VALUES('links','decoy','radiostations',1,1);
INSERT INTO "tag_counts" VALUES('links','decoy','podcast',1,1);
INSERT INTO "tag_counts" VALUES('links','decoy','radio',1,1);
INSERT INTO "tag_counts" VALUES('links','decoy','meteorology',1,1);
INSERT INTO "tag_counts" VALUES('links','decoy','news',1,1);
INSERT INTO "tag_counts" VALUES('links','decoy','weatherforecast',1,1);
INSERT INTO "tag_counts" VALUES('links','real','mine',1,1);
INSERT INTO "tag_counts" VALUES('links','real','later',1,0);
CREATE TABLE tags (
	tag TEXT NOT NULL, 
	category TEXT, 
	PRIMARY KEY (tag)
);
INSERT INTO "tags" VALUES('cycling','Sports');
INSERT INTO "tags" VALUES('marathon','Sports');
INSERT INTO "tags" VALUES('triathlon','Sports');
INSERT INTO "tags" VALUES('football','Sports');
INSERT INTO "tags" VALUES('tennis','Sports');
INSERT INTO "tags" VALUES('swimming','Sports');
INSERT INTO "tags" VALUES('hiv','Health');
INSERT INTO "tags" VALUES('bankruptcy','Business');
INSERT INTO "tags" VALUES('debt','Home');
INSERT INTO "tags" VALUES('diary','Arts');
INSERT INTO "tags" VALUES('volunteer','Society');
INSERT INTO "tags" VALUES('volunteering','Society');
INSERT INTO "tags" VALUES('radiostations','Arts');
INSERT INTO "tags" VALUES('podcast','Arts');
INSERT INTO "tags" VALUES('radio','Arts');
INSERT INTO "tags" VALUES('meteorology','Science');
INSERT INTO "tags" VALUES('news','News');
INSERT INTO "tags" VALUES('weatherforecast','News');
INSERT INTO "tags" VALUES('mine',NULL);
INSERT INTO "tags" VALUES('later',NULL);
CREATE INDEX bookmarks_by_page ON bookmarks (site, page);
CREATE INDEX bookmarks_by_remote_id ON bookmarks (site, remote_id);
CREATE INDEX bookmarks_by_date ON bookmarks (site, saved_at);
CREATE INDEX seen_by_page ON seen (site, page);
CREATE INDEX seen_by_author ON seen (site, author);
CREATE INDEX decoys_by_state ON decoys (site, state);
CREATE INDEX decoys_by_page ON decoys (site, page);
CREATE INDEX decoys_by_sending ON decoys (site, sent_at);
CREATE INDEX bookmarks_by_scan ON bookmarks (site, scan, public);
CREATE INDEX bookmarks_by_arrival ON bookmarks (site, arrived);
CREATE INDEX journal_by_page ON journal (site, page);
CREATE INDEX journal_by_state ON journal (site, state);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('decoys',3);
COMMIT;
