package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Reads unions. Converters represent a union as a Struct with one field for each branch, of which
 * one field is set. A column takes the value of that branch, unless it is a JSON column.
 */
public final class UnionValues {
  /** The name of the schema for a union of Avro's. */
  public static final String AVRO = "io.confluent.connect.avro.Union";

  /** The name of the schema for a union of JSON Schema's. */
  public static final String JSON_SCHEMA = "io.confluent.connect.json.OneOf";

  /** The branches of a oneof are named fields, whose names a plain column would lose. */
  private static final String PROTOBUF = "io.confluent.connect.protobuf.Union.";

  /** Confluent's converters number their unions under {@code generalized.sum.type.support}. */
  private static final String GENERALIZED = "connect_union_";

  private UnionValues() {}

  /**
   * Returns whether the schema is a union that can be replaced by the value of its branch. A union
   * of several records cannot, because only the branch's name tells which record a value is.
   */
  public static boolean standsForBranch(@Nullable Schema schema) {
    return schema != null
        && isUnion(schema)
        && !schema.name().startsWith(PROTOBUF)
        && schema.fields().stream().filter(branch -> isRecord(branch.schema())).count() < 2;
  }

  /** Returns whether the schema is a union of Avro or JSON Schema, or a Protobuf oneof. */
  public static boolean isUnion(@Nullable Schema schema) {
    if (schema == null || schema.type() != Schema.Type.STRUCT || schema.name() == null) {
      return false;
    }
    String name = schema.name();
    return name.equals(AVRO)
        || name.equals(JSON_SCHEMA)
        || name.startsWith(PROTOBUF)
        || name.startsWith(GENERALIZED);
  }

  /** A union of JSON Schema's came from JSON that had only its branch, and is written so again. */
  public static boolean isOfJson(Schema schema) {
    return schema.type() == Schema.Type.STRUCT && JSON_SCHEMA.equals(schema.name());
  }

  /** Returns a type that first replaces a union by the value of the branch that is set. */
  public static ValueType unwrapping(ValueType type) {
    return source -> {
      if (source == null || !standsForBranch(source)) {
        return type.from(source);
      }
      Coercion[] branches =
          source.fields().stream()
              .map(branch -> unwrapping(type).from(branch.schema()))
              .toArray(Coercion[]::new);
      return value -> {
        Field branch = branchOf((Struct) value);
        if (branch == null) {
          throw new BadRecordException("no branch of the union is set");
        }
        return branches[branch.index()].apply(((Struct) value).get(branch));
      };
    };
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

  private static boolean isRecord(Schema schema) {
    return schema.type() == Schema.Type.STRUCT && ConnectType.logicalOf(schema) == null;
  }
}
