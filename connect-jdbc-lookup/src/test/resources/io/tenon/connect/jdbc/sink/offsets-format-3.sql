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
INSERT INTO tenon_offsets VALUES ('waits', 't', 0, 0, 2059, 2058, -1, 3);
CREATE TABLE tenon_offsets_waiting (
  connector VARCHAR(255) NOT NULL,
  topic VARCHAR(255) NOT NULL,
  kafka_partition INTEGER NOT NULL,
  first_offset BIGINT NOT NULL,
  bitmap VARCHAR(512) NOT NULL,
  PRIMARY KEY (connector, topic, kafka_partition, first_offset));
INSERT INTO tenon_offsets_waiting VALUES ('waits', 't', 0, 2048, '0a02');
