-- A table as auto.create makes it under table format 3. Users have such tables: never edit this.
CREATE TABLE format_3 (
  "id" BIGINT NOT NULL,
  "tiny" SMALLINT NOT NULL,
  "count" INTEGER,
  "ratio" REAL,
  "amount" DOUBLE PRECISION,
  "paid" BOOLEAN,
  "Note" TEXT DEFAULT 'it''s \ new',
  "photo" BYTEA,
  "price" DECIMAL(10, 2),
  "day" DATE DEFAULT '1970-01-01',
  "opens" TIME,
  "at" TIMESTAMP,
  "zoned" TIMESTAMPTZ,
  "token" UUID,
  "tags" TEXT[],
  "extra" JSONB,
  "mask" VARBIT,
  "markup" XML,
  "shape" TEXT,
  PRIMARY KEY ("id")
);
COMMENT ON TABLE format_3 IS 'Created by Tenon Connect, table format 3';
