INSERT INTO tenon_intents VALUES ('c', 't', 0, '', 4, 3, 0, 0, -1, 'first', 'partition, format 1', 1);
INSERT INTO tenon_intents VALUES ('c', 'plain', 0, '', 1, 0, 2, 0, -1, 'second', 'partition, format 1', 1);
