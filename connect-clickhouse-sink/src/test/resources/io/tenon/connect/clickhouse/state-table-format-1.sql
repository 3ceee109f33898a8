CREATE TABLE tenon_intents (
  connector String, topic String, partition Int32, target String, sequence Int64,
  first_offset Int64, last_offset Int64, max_timestamp Int64, last_timestamp Int64,
  token String, table_version String, done UInt8,
  step Int64 MATERIALIZED 2 * sequence + done)
ENGINE = ReplacingMergeTree(step) ORDER BY (connector, topic, partition, target)
SETTINGS non_replicated_deduplication_window = 10000
COMMENT 'tenon-connect intents, format 1';
INSERT INTO tenon_intents VALUES ('c', 't', 0, '${database}.t', 1, 0, 1, 1798000000000, -1, 'first', '1', 1);
INSERT INTO t SETTINGS insert_deduplication_token = 'first' VALUES (1), (2);
INSERT INTO tenon_intents VALUES ('c', 't', 0, '${database}.t', 2, 2, 3, 1798000000000, -1, 'second', '1', 0);
INSERT INTO t SELECT arrayJoin([3, 4])
SETTINGS insert_deduplication_token = 'second', deduplicate_insert_select = 'force_enable';
