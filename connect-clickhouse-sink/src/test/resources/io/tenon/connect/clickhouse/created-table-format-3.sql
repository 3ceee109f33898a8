CREATE TABLE format_3 (
  id Int64,
  small Nullable(Int8) DEFAULT '3',
  ok Nullable(Bool),
  ratio Float32,
  raw String,
  price Decimal(10, 2),
  day Nullable(Date32),
  at DateTime64(6, 'UTC'),
  tags Array(Nullable(String)),
  counts Map(Int32, Int64),
  `where` Nullable(String),
  shape Nullable(String),
  _version UInt64,
  _deleted UInt8)
ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY (id)
SETTINGS non_replicated_deduplication_window = 10000
COMMENT 'tenon-connect format 3'
