BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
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
	changed_at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "bookmarks" VALUES(1,'links','example.org/clinic','https://example.org/clinic','Newly diagnosed with HIV','xxxx xx xxxxxx','["hiv", ".secret"]',1,1.79874075988696503639e+09,NULL,1.79874075988696503639e+09);
INSERT INTO "bookmarks" VALUES(2,'links','example.org/diary','https://example.org/diary','Diary','','["jazz"]',0,1.79874076055813288685e+09,NULL,1.79874076055813288685e+09);
INSERT INTO "bookmarks" VALUES(3,'links','example.org/0','https://example.org/0','Race 0','','["cycling", "marathon"]',1,1.79874076058083271975e+09,NULL,1.79874076058083271975e+09);
INSERT INTO "bookmarks" VALUES(4,'links','example.org/1','https://example.org/1','Race 1','','["marathon", "triathlon", "football"]',1,1.79874076061941742896e+09,NULL,1.79874076061941742896e+09);
INSERT INTO "bookmarks" VALUES(5,'links','example.org/2','https://example.org/2','Race 2','','["triathlon", "football"]',1,1.79874076063891291622e+09,NULL,1.79874076063891291622e+09);
INSERT INTO "bookmarks" VALUES(6,'links','example.org/3','https://example.org/3','Race 3','','["football", "tennis", "swimming"]',1,1.79874076065674066548e+09,NULL,1.79874076065674066548e+09);
INSERT INTO "bookmarks" VALUES(7,'links','example.org/4','https://example.org/4','Race 4','','["tennis", "swimming"]',1,1.79874076068784379952e+09,NULL,1.79874076068784379952e+09);
INSERT INTO "bookmarks" VALUES(8,'links','example.org/5','https://example.org/5','Race 5','','["swimming", "cycling", "marathon"]',1,1.79874076072900700561e+09,NULL,1.79874076072900700561e+09);
INSERT INTO "bookmarks" VALUES(9,'links','example.org/6','https://example.org/6','Race 6','','["cycling", "marathon"]',1,1.7987407607442369461e+09,NULL,1.7987407607442369461e+09);
INSERT INTO "bookmarks" VALUES(10,'links','example.org/7','https://example.org/7','Race 7','','["marathon", "triathlon", "football"]',1,1.79874076078349137306e+09,NULL,1.79874076078349137306e+09);
INSERT INTO "bookmarks" VALUES(11,'links','example.org/8','https://example.org/8','Race 8','','["triathlon", "football"]',1,1.79874076080240774154e+09,NULL,1.79874076080240774154e+09);
INSERT INTO "bookmarks" VALUES(12,'links','example.org/9','https://example.org/9','Race 9','','["football", "tennis", "swimming"]',1,1.79874076084170961384e+09,NULL,1.79874076084170961384e+09);
INSERT INTO "bookmarks" VALUES(13,'links','example.org/10','https://example.org/10','Race 10','','["tennis", "swimming"]',1,1.79874076087167763713e+09,NULL,1.79874076087167763713e+09);
INSERT INTO "bookmarks" VALUES(14,'links','example.org/11','https://example.org/11','Race 11','','["swimming", "cycling", "marathon"]',1,1.79874076089635562898e+09,NULL,1.79874076089635562898e+09);
INSERT INTO "bookmarks" VALUES(15,'links','example.org/12','https://example.org/12','Race 12','','["cycling", "marathon"]',1,1.79874076093433833125e+09,NULL,1.79874076093433833125e+09);
INSERT INTO "bookmarks" VALUES(16,'links','example.org/13','https://example.org/13','Race 13','','["marathon", "triathlon", "football"]',1,1.79874076097037672999e+09,NULL,1.79874076097037672999e+09);
INSERT INTO "bookmarks" VALUES(17,'links','example.org/14','https://example.org/14','Race 14','','["triathlon", "football"]',1,1.79874076099515318874e+09,NULL,1.79874076099515318874e+09);
INSERT INTO "bookmarks" VALUES(18,'links','example.org/15','https://example.org/15','Race 15','','["football", "tennis", "swimming"]',1,1.79874076101617312432e+09,NULL,1.79874076101617312432e+09);
INSERT INTO "bookmarks" VALUES(19,'links','example.org/16','https://example.org/16','Race 16','','["tennis", "swimming"]',1,1.79874076103538203244e+09,NULL,1.79874076103538203244e+09);
INSERT INTO "bookmarks" VALUES(20,'links','example.org/17','https://example.org/17','Race 17','','["swimming", "cycling", "marathon"]',1,1.79874076107218194009e+09,NULL,1.79874076107218194009e+09);
INSERT INTO "bookmarks" VALUES(21,'links','example.org/18','https://example.org/18','Race 18','','["cycling", "marathon"]',1,1.7987407610977144242e+09,NULL,1.7987407610977144242e+09);
INSERT INTO "bookmarks" VALUES(22,'links','example.org/19','https://example.org/19','Race 19','','["marathon", "triathlon", "football"]',1,1.79874076112696194645e+09,NULL,1.79874076112696194645e+09);
INSERT INTO "bookmarks" VALUES(23,'links','git-scm.com/book/en/v2','https://git-scm.com/book/en/v2','Pro Git','','["mine"]',1,1.79874076575465607647e+09,'22',1.79874076575465607647e+09);
CREATE TABLE category_counts (
	site TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	operator INTEGER NOT NULL, 
	public INTEGER NOT NULL, 
	PRIMARY KEY (site, kind, name)
);
INSERT INTO "category_counts" VALUES('links','real','(posts)',23,22);
INSERT INTO "category_counts" VALUES('links','decoy','(posts)',2,2);
INSERT INTO "category_counts" VALUES('links','decoy','Arts',6,6);
INSERT INTO "category_counts" VALUES('links','real','(none)',1,0);
INSERT INTO "category_counts" VALUES('links','real','Arts',1,0);
INSERT INTO "category_counts" VALUES('links','real','Health',1,1);
INSERT INTO "category_counts" VALUES('links','real','Home',1,1);
INSERT INTO "category_counts" VALUES('links','real','Sports',50,50);
CREATE TABLE corrections (
	tag TEXT NOT NULL, 
	category TEXT, 
	PRIMARY KEY (tag)
);
INSERT INTO "corrections" VALUES('mine','Home');
CREATE TABLE decoys (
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
	source TEXT NOT NULL, 
	state TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	sent_at FLOAT, 
	PRIMARY KEY (id)
);
INSERT INTO "decoys" VALUES(1,'links','git-scm.com/book/en/v2','https://git-scm.com/book/en/v2','Pro Git','','["freesoftware", "unix", "operatingsystems"]',1,1798740764.0,'22','starter','adopted','You saved this page yourself.',1.79874076459608459475e+09);
INSERT INTO "decoys" VALUES(2,'links','outdoorgearlab.com','https://www.outdoorgearlab.com/','GearLab','','["jackets", "gear", "consumer"]',1,1798740764.0,'23','starter','deleted','',1.79874076480030727388e+09);
INSERT INTO "decoys" VALUES(3,'links','allmusic.com','https://www.allmusic.com/','AllMusic','','["albums", "songs", "musicians"]',1,1798740765.0,'24','starter','posted','',1.79874076499983358385e+09);
INSERT INTO "decoys" VALUES(4,'links','allaboutjazz.com','https://www.allaboutjazz.com/','All About Jazz','','["songs", "albums", "musicians"]',1,1798740765.0,'25','starter','posted','',1.79874076537300252916e+09);
CREATE TABLE facts (
	site TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value JSON NOT NULL, 
	PRIMARY KEY (site, name)
);
INSERT INTO "facts" VALUES('','categoriser','"303579a803010e49"');
INSERT INTO "facts" VALUES('links','account','"owner"');
INSERT INTO "facts" VALUES('links','warned','true');
INSERT INTO "facts" VALUES('links','secret','"fba06d10177d692dd0900fc88b94691e"');
INSERT INTO "facts" VALUES('links','last_bookmark_at',1.79874076575465607647e+09);
INSERT INTO "facts" VALUES('links','challenged','false');
INSERT INTO "facts" VALUES('links','synced_at',1.79874076605455446246e+09);
CREATE TABLE risk_points (
	site TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	actual FLOAT NOT NULL, 
	apparent FLOAT NOT NULL, 
	PRIMARY KEY (site, at)
);
INSERT INTO "risk_points" VALUES('links',1.79874076112696194645e+09,8.08368835372986715981e+00,8.08368835372986715981e+00);
INSERT INTO "risk_points" VALUES('links',1.79874076469744658465e+09,8.08368835372986715981e+00,7.39040027420693590443e+00);
INSERT INTO "risk_points" VALUES('links',1.79874076486428141597e+09,8.08368835372986715981e+00,6.89539256176282755461e+00);
INSERT INTO "risk_points" VALUES('links',1.79874076509721374508e+09,8.08368835372986715981e+00,6.39001350849095128836e+00);
INSERT INTO "risk_points" VALUES('links',1.79874076546523785583e+09,8.08368835372986715981e+00,6.02456746799317510721e+00);
INSERT INTO "risk_points" VALUES('links',1.79874076575465607647e+09,8.08368835372986715981e+00,6.55698680807202372022e+00);
INSERT INTO "risk_points" VALUES('links',1.79874076591202497477e+09,8.08368835372986715981e+00,7.01212888613285212358e+00);
INSERT INTO "risk_points" VALUES('links',1.79874076597959899905e+09,7.89569705873844540633e+00,6.85931885373327698829e+00);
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
INSERT INTO "tag_counts" VALUES('links','real','hiv',1,1);
INSERT INTO "tag_counts" VALUES('links','real','.secret',1,0);
INSERT INTO "tag_counts" VALUES('links','real','jazz',1,0);
INSERT INTO "tag_counts" VALUES('links','real','cycling',7,7);
INSERT INTO "tag_counts" VALUES('links','real','marathon',11,11);
INSERT INTO "tag_counts" VALUES('links','real','triathlon',7,7);
INSERT INTO "tag_counts" VALUES('links','real','football',10,10);
INSERT INTO "tag_counts" VALUES('links','real','tennis',6,6);
INSERT INTO "tag_counts" VALUES('links','real','swimming',9,9);
INSERT INTO "tag_counts" VALUES('links','decoy','albums',2,2);
INSERT INTO "tag_counts" VALUES('links','decoy','songs',2,2);
INSERT INTO "tag_counts" VALUES('links','decoy','musicians',2,2);
INSERT INTO "tag_counts" VALUES('links','real','mine',1,1);
CREATE TABLE tags (
	tag TEXT NOT NULL, 
	category TEXT, 
	PRIMARY KEY (tag)
);
INSERT INTO "tags" VALUES('hiv','Health');
INSERT INTO "tags" VALUES('.secret',NULL);
INSERT INTO "tags" VALUES('jazz','Arts');
INSERT INTO "tags" VALUES('cycling','Sports');
INSERT INTO "tags" VALUES('marathon','Sports');
INSERT INTO "tags" VALUES('triathlon','Sports');
INSERT INTO "tags" VALUES('football','Sports');
INSERT INTO "tags" VALUES('tennis','Sports');
INSERT INTO "tags" VALUES('swimming','Sports');
INSERT INTO "tags" VALUES('freesoftware','Computers');
INSERT INTO "tags" VALUES('unix','Computers');
INSERT INTO "tags" VALUES('operatingsystems','Computers');
INSERT INTO "tags" VALUES('jackets','Shopping');
INSERT INTO "tags" VALUES('gear','Business');
INSERT INTO "tags" VALUES('consumer','Home');
INSERT INTO "tags" VALUES('albums','Arts');
INSERT INTO "tags" VALUES('songs','Arts');
INSERT INTO "tags" VALUES('musicians','Arts');
INSERT INTO "tags" VALUES('mine','Home');
CREATE INDEX bookmarks_by_page ON bookmarks (site, page);
CREATE INDEX bookmarks_by_remote_id ON bookmarks (site, remote_id);
CREATE INDEX bookmarks_by_date ON bookmarks (site, saved_at);
CREATE INDEX decoys_by_page ON decoys (site, page);
CREATE INDEX decoys_by_state ON decoys (site, state);
CREATE INDEX decoys_by_sending ON decoys (site, sent_at);
CREATE INDEX seen_by_page ON seen (site, page);
CREATE INDEX seen_by_author ON seen (site, author);
COMMIT;
