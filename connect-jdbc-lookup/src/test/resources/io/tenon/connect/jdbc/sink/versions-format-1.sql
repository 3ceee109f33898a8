CREATE TABLE tenon_versions (target VARCHAR(255) NOT NULL, kind VARCHAR(8) NOT NULL, id VARCHAR(64) NOT NULL,
  revision BIGINT NOT NULL, state VARCHAR(4000) NOT NULL, written_at BIGINT NOT NULL, format_version INTEGER NOT NULL,
  PRIMARY KEY (target, kind, id));
INSERT INTO tenon_versions VALUES
  ('public.t', 'cursor', 'position 5d2add76-38fd-34cf-9fe7-e924423df0ff', 12582912, '{"partition":"t-0","source":"0","events":3,"rereadings":0,"offset":2,"highest":5549097746522,"floor":3865470566900,"deletes":{"versions":{},"highestForgotten":-1},"logs":[{"shift":0,"since":-1,"first":3865470566900,"furthest":3865470566900,"commit":3865470566900,"position":3865470566900,"server":"","time":9000,"transactions":{},"snapshot":-1,"snapshotTime":-1,"read":-1,"readTime":-1,"reading":false},{"shift":5497558138880,"since":10000,"first":51539607556,"furthest":51539607642,"commit":51539607642,"position":51539607642,"server":"","time":10000,"transactions":{},"snapshot":-1,"snapshotTime":-1,"read":-1,"readTime":-1,"reading":false}],"reread":null}', 4102444800000, 1),
  ('public.t', 'marker', '86f02934-0c44-317a-bb9f-0bed352da00a', 1, '{"version":"n20000000000000000000000000005549097746522.000000000","inherited":false,"recreated":false,"partition":"","time":10000,"position":51539607642}', 4102444800000, 1),
  ('public.t', 'summary', 'deletes', 1, '=n20000000000000000000000000005549097746522.000000000', 4102444800000, 1);
INSERT INTO t VALUES (1, 'stored', 5549097746436);
