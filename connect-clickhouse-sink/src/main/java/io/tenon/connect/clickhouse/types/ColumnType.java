package io.tenon.connect.clickhouse.types;

import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * A column type that the sink can write. The server checks no ranges in RowBinary, so {@code
 * values} must check them.
 *
 * @param zero what the server stores for an absent value, or null if the type is Nullable
 * @param takesNull whether a record's null may be written, either as null or as {@code zero}
 */
public record ColumnType(
    ValueType values, Encoder encoder, @Nullable Object zero, boolean takesNull) {
  /** Writes a value that {@code values} has coerced. */
  public interface Encoder {
    void write(Object value, RowBinary out);
  }

  ColumnType(ValueType values, Encoder encoder, Object zero) {
    this(values, encoder, zero, false);
  }

  public void write(@Nullable Object value, RowBinary out) {
    if (zero == null) {
      out.flag(value == null);
    }
    Object written = value == null ? zero : value;
    if (written != null) {
      writeBare(written, out);
    }
  }

  /** Writes a coerced value or an {@link EncodedValue}, without the flag of a Nullable type. */
  public void writeBare(Object value, RowBinary out) {
    if (value instanceof EncodedValue encoded) {
      out.fixed(encoded.bytes());
    } else {
      encoder.write(value, out);
    }
  }

  ColumnType nullable() {
    return new ColumnType(values, encoder, null, true);
  }

  ColumnType unwrappingUnions() {
    return new ColumnType(UnionValues.unwrapping(values), encoder, zero, takesNull);
  }
}
