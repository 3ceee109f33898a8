CREATE TABLE tenon_offsets (
  connector VARCHAR(255) NOT NULL,
  topic VARCHAR(255) NOT NULL,
  kafka_partition INTEGER NOT NULL,
  generation BIGINT NOT NULL,
  next_offset BIGINT NOT NULL,
  last_offset BIGINT NOT NULL,
  last_timestamp BIGINT NOT NULL,
  format_version INTEGER NOT NULL,
  PRIMARY KEY (connector, topic, kafka_partition));
INSERT INTO tenon_offsets VALUES ('c', 't@AAAAAAAAAAAAAAAAAAAAAQ', 0, 3, 42, 41, 1798000000000, 2);
