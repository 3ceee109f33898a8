package io.tenon.connect.sql.eval;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.util.List;
import org.apache.kafka.connect.data.Schema;

/**
 * The types that a script can declare. Every column of a script has one, because its values are
 * written to topics and to stores.
 */
public final class DeclaredTypes {
  private DeclaredTypes() {}

  /** Returns the type as a script writes it, with the names of its fields in backticks. */
  public static String notation(Schema schema) {
    DataType type = DataType.of(schema);
    return switch (type.kind()) {
      case DECIMAL -> "DECIMAL(" + type.precision() + ", " + type.scale() + ")";
      case ARRAY -> "ARRAY<" + notation(schema.valueSchema()) + ">";
      case MAP ->
          "MAP<" + notation(schema.keySchema()) + ", " + notation(schema.valueSchema()) + ">";
      case STRUCT ->
          schema.fields().stream()
              .map(field -> "`" + field.name().replace("`", "``") + "` " + notation(field.schema()))
              .collect(joining(", ", "STRUCT<", ">"));
      default -> type.kind().name();
    };
  }

  /**
   * Casts an expression to the declared type of its kind, as from a timestamp of any precision to
   * TIMESTAMP. Throws {@code SemanticException} if there is no such type.
   */
  public static BoundExpression cast(BoundExpression value, NodeLocation location) {
    if (value.kind() == TypeKind.NULL || !isDeclarable(value.type())) {
      throw location.semanticError(
          "its type is not known in full; CAST it, as in CAST(... AS DECIMAL(12, 2))");
    }
    Schema declared =
        TypeNotation.parse(notation(requireNonNull(value.type().schema())), false).schema();
    return Casts.to(
        DataType.of(declared),
        value,
        new CallBinding(location, List.of(value), ParameterType.MILLISECONDS));
  }

  private static boolean isDeclarable(DataType type) {
    if (type.schema() == null) {
      return false;
    }
    return switch (type.kind()) {
      case DECIMAL -> type.precision() != DataType.UNKNOWN && type.scale() >= 0;
      case ARRAY -> isDeclarable(type.member());
      case MAP -> isDeclarable(type.key()) && isDeclarable(type.member());
      case STRUCT ->
          type.fields().stream().allMatch(field -> isDeclarable(DataType.of(field.schema())));
      default -> true;
    };
  }
}
