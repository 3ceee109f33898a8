CREATE TABLE tenon_versions (target VARCHAR(255) NOT NULL, kind VARCHAR(8) NOT NULL, id VARCHAR(64) NOT NULL,
  revision BIGINT NOT NULL, state VARCHAR(4000) NOT NULL, written_at BIGINT NOT NULL, format_version INTEGER NOT NULL,
  PRIMARY KEY (target, kind, id));
INSERT INTO tenon_versions VALUES
  ('public.t', 'cursor', 'delivery 914871a5-3fde-3dd7-ba6d-2c7a60beeb83', 2, '{"log":{"partition":"","source":"0","events":2,"rereadings":0,"offset":1,"highest":1200,"floor":-1,"deletes":{"versions":{},"highestForgotten":-1},"logs":[{"shift":0,"since":-1,"first":1100,"furthest":1200,"commit":1150,"position":1200,"server":"","time":1200,"transactions":{},"snapshot":-1,"snapshotTime":-1,"read":-1,"readTime":-1,"reading":false}],"reread":null},"revision":2,"offset":1,"run":"","sentAt":-1,"position":1200,"transaction":1200,"firstFingerprint":0,"lastRow":-1,"count":1,"repeats":0,"inSnapshot":false,"streamed":true}', 4102444800000, 1);
