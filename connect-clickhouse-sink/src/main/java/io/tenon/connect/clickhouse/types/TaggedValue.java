package io.tenon.connect.clickhouse.types;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value of a Variant or a Dynamic, which is written after a tag that gives its type.
 *
 * @param type null if the tag stands for NULL
 */
@SuppressWarnings("ArrayRecordComponent") // Values are never compared.
record TaggedValue(byte[] tag, @Nullable ColumnType type, @Nullable Object value) {
  /** A type that holds NULL without being Nullable, and writes it as {@code none}. */
  static ColumnType columnType(ValueType values, TaggedValue none) {
    return new ColumnType(values, (value, out) -> ((TaggedValue) value).write(out), none, true);
  }

  static TaggedValue ofNull(int tag) {
    return new TaggedValue(new byte[] {(byte) tag}, null, null);
  }

  /** Applies the first of the coercions that takes a value, or throws the first one's error. */
  static Coercion firstOf(List<Coercion> coercions) {
    if (coercions.size() == 1) {
      return coercions.get(0);
    }
    return value -> {
      BadRecordException first = null;
      for (Coercion coercion : coercions) {
        try {
          return coercion.apply(value);
        } catch (BadRecordException e) {
          first = first == null ? e : first;
        }
      }
      throw requireNonNull(first);
    };
  }

  private void write(RowBinary out) {
    out.fixed(tag);
    if (type != null) {
      type.write(value, out);
    }
  }
}
