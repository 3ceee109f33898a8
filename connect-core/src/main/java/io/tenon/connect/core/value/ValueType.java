package io.tenon.connect.core.value;

import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The type of a target column, which decides how a field is read. */
@FunctionalInterface
public interface ValueType {
  /** Plans the coercion of fields with this schema, or with none. */
  Coercion from(@Nullable Schema source);

  /** This type, with a further check or change of each coerced value. */
  default ValueType then(Coercion next) {
    return source -> {
      Coercion first = from(source);
      return value -> next.apply(first.apply(value));
    };
  }
}
