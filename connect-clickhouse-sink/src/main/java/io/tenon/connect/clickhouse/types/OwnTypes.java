package io.tenon.connect.clickhouse.types;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.geometry.GeometryValues;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.SqlType;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Finds a value's own type, by which a Variant or a Dynamic stores it. */
final class OwnTypes {
  private OwnTypes() {}

  /** A self-describing type counts as its plain one, such as an array, unless it is a geometry. */
  static ConnectType of(Schema schema) {
    if (ConnectType.isGeometry(schema)) {
      return ConnectType.GEOMETRY;
    }
    return requireNonNullElse(ConnectType.logicalOf(schema), ConnectType.javaTypeOf(schema));
  }

  /** The type of a value that has no schema, or only the marker of Debezium's JSON. */
  static ConnectType of(Object value, @Nullable DebeziumJson debezium) {
    if (debezium != null && value instanceof Map) {
      if (GeometryValues.isDebeziums(value)) {
        return ConnectType.GEOMETRY;
      } else if (debezium.typeOfSample(value) == SqlType.DECIMAL) {
        return ConnectType.VARIABLE_DECIMAL;
      }
    }
    return requireNonNullElse(ConnectType.ofValue(value), ConnectType.STRING);
  }

  /**
   * The branches of a union that have the type of this one, including this one. A Protobuf oneof
   * may have two strings, and any union may have two records.
   */
  static List<Field> branchesLike(Field branch, Schema union) {
    ConnectType type = of(branch.schema());
    return union.fields().stream().filter(other -> of(other.schema()) == type).toList();
  }
}
