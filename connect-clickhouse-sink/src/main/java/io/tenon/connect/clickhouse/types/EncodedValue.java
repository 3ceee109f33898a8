package io.tenon.connect.clickhouse.types;

/** A value that was read from a column as RowBinary, without the flag of a Nullable type. */
@SuppressWarnings("ArrayRecordComponent") // Values are never compared.
public record EncodedValue(byte[] bytes) {}
