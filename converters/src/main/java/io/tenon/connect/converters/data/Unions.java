package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** A union of several types, which Connect carries as a Struct with one field set. */
public final class Unions {
  public static final String NAME = "io.confluent.connect.avro.Union";

  /** The parameter that names an enum. Each symbol is a parameter under it. */
  public static final String ENUM = "io.confluent.connect.avro.Enum";

  private Unions() {}

  /** False for text that is no symbol of a branch that is an enum. */
  static boolean allows(Schema branch, String text) {
    return Wire.parameter(branch, ENUM) == null
        || Wire.parameter(branch, ENUM + "." + text) != null;
  }

  public static boolean isUnion(Schema schema) {
    return schema.type() == Schema.Type.STRUCT && NAME.equals(schema.name());
  }

  /** The field that is set, or null if none is. */
  public static @Nullable Field branchOf(Struct union) {
    Field branch = null;
    for (Field field : union.schema().fields()) {
      if (Rows.get(union, field) != null) {
        if (branch != null) {
          throw new BadRecordException("more than one branch of the union is set");
        }
        branch = field;
      }
    }
    return branch;
  }

  /** Whether the value is a union with no branch set, which stands for null. */
  public static boolean isEmpty(Object value) {
    return value instanceof Struct union && isUnion(union.schema()) && branchOf(union) == null;
  }
}
