CREATE TABLE tenon_key_changes (id String, target String, connector String, saved String, size UInt64 DEFAULT length(saved),
  written_at DateTime DEFAULT now(), format_version Int32 DEFAULT 1)
  ENGINE = ReplacingMergeTree(size) ORDER BY (id, target, connector) TTL written_at + INTERVAL 7 DAY
  SETTINGS index_granularity = 64 COMMENT 'tenon-connect key changes';
INSERT INTO tenon_key_changes (id, target, connector, saved)
  SELECT 'd690ecfe-b373-3c26-95d4-5deba96cb896', currentDatabase() || '.t', 'c', unhex('0000000b626f647920537472696e6700000006057361766564')
