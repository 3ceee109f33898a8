package io.tenon.connect.converters.data;

import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.WireValues;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/** A union of several types, which Connect carries as a Struct with one field set. */
public final class Unions {
  public static final String NAME = UnionValues.AVRO;

  /** The parameter that names an enum. Each symbol is a parameter under it. */
  public static final String ENUM = "io.confluent.connect.avro.Enum";

  private Unions() {}

  /** Returns false if the branch is an enum and the text is not one of its symbols. */
  static boolean allows(Schema branch, String text) {
    return WireValues.parameter(branch, ENUM) == null
        || WireValues.parameter(branch, ENUM + "." + text) != null;
  }

  public static boolean isUnion(Schema schema) {
    return schema.type() == Schema.Type.STRUCT && NAME.equals(schema.name());
  }

  /** Whether the value is a union with no branch set, which stands for null. */
  public static boolean isEmpty(Object value) {
    return value instanceof Struct union
        && isUnion(union.schema())
        && UnionValues.branchOf(union) == null;
  }
}
