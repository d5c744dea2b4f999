BEGIN TRANSACTION;
CREATE TABLE tiltproof_files (
	session_id VARCHAR(32) NOT NULL, 
	name VARCHAR(32) NOT NULL, 
	content BLOB NOT NULL, 
	PRIMARY KEY (session_id, name), 
	FOREIGN KEY(session_id) REFERENCES tiltproof_sessions (id) ON DELETE CASCADE
);
INSERT INTO "tiltproof_files" VALUES('00000000000000000000000000000000','front.jpg',X'70696374757265');
CREATE TABLE tiltproof_schema (
	version INTEGER NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "tiltproof_schema" VALUES(1);
CREATE TABLE tiltproof_sessions (
	id VARCHAR(32) NOT NULL, 
	token_sha256 VARCHAR(64) NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (token_sha256)
);
INSERT INTO "tiltproof_sessions" VALUES('00000000000000000000000000000000','3c469e9d6c5875d37a43f353d4f88e61fcf812c66eee3457465a40b0da4153e0',32472144000.0,'{"id":"00000000000000000000000000000000","created_at":"2027-01-04T15:13:06.350124Z","link_expires_at":"2999-01-01T00:00:00Z","expires_at":"2999-01-01T00:00:00Z","keep":true,"return_url":null,"sides":[{"name":"front","profiles":["format-1"],"cap":3,"attempts":[{"id":"3622f605f419a4dc","challenge":{"moves":[{"edge":"left","at_s":0.8},{"edge":"top","at_s":2.3},{"edge":"right","at_s":3.8},{"edge":"left","at_s":5.3},{"edge":"bottom","at_s":6.8},{"edge":"top","at_s":8.3},{"edge":"bottom","at_s":9.8},{"edge":"right","at_s":11.3}],"duration_s":13.3},"stage":"over","deadline":"2027-01-04T15:14:06.350312Z","result":{"verdict":"genuine","score":0.21805721071401207,"reasons":[],"checks":{"hologram":{"status":"pass","score":0.1842801873165349,"evidence":{"flashing_share":0.105203125},"note":null},"design":{"status":"pass","score":0.21805721071401207,"evidence":{"likeness":0.8152770400047302,"light_in_gaps":0.1607399582862854},"note":null},"portrait":{"status":"pass","score":0.1969557038510742,"evidence":{"liveness_over_face":0.7981443703174591},"note":null},"dynamics":{"status":"pass","score":0.19732695173305448,"evidence":{"colour_change":0.5737045705318451,"repetition":0.38682421946772133,"element_agreement":0.7669220349779596},"note":null},"continuity":{"status":"pass","score":0.19578925328194707,"evidence":{"portrait_change":0.00451904721558094,"other_document_s":0,"largest_jump":0.7834529744619704,"largest_jump_at_s":6.0,"repeated_share":0.0},"note":null},"challenge":{"status":"pass","score":0.0,"evidence":{"asked":"left top right left bottom top bottom right","seen":"left top right left bottom top bottom right"},"note":null}},"document":{"corners":[[61.9,332.3],[481.5,341.4],[522.7,641.4],[27.8,641.4]],"time_s":3.6666666666666665,"portrait":[0.7199787563747829,0.2832342645396357,0.9616247547997367,0.7351644764775814],"found_share":1.0,"quality":{"width_px":458.11553690252026,"squareness_deg":89.3918175615008,"outline_agreement":0.9933799425451708,"sharpness":0.9704906940460205,"steadiness":0.9819148689508438,"exposure":144.3333282470703,"clear_share":0.9733687500000001,"portrait_clear_share":0.9752717391304347,"portrait_contrast":56.62520217895508,"duration_s":13.166666666666666,"tilt_range_deg":41.51620579561508,"light_direction":13.993951797485352}},"source":"front","sha256":"2af1199906c7b12edc19b54a986351b414eb42da8b7aed8fa09256e00f97a604","profile":"format-1","version":"0.1.0","timings_ms":{"decode_and_track":415.3,"measure":150.4,"score":11.0,"total":576.7}},"error":null}]}]}');
CREATE INDEX ix_tiltproof_sessions_expires_at ON tiltproof_sessions (expires_at);
COMMIT;
