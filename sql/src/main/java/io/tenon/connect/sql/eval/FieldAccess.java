package io.tenon.connect.sql.eval;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.tree.SemanticException;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.SchemalessValues;
import io.tenon.connect.sql.type.TypeKind;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Binds {@code a->b} and {@code a[b]}. Both give null if {@code a} is null. */
public final class FieldAccess {
  private FieldAccess() {}

  public static BoundExpression named(BoundExpression parent, NodeLocation location, String name) {
    DataType type = parent.type();
    Evaluator evaluator = parent.evaluator();
    if (type.kind() == TypeKind.STRUCT) {
      Field field = find(type, location, name);
      if (field == null) {
        throw absent(location, name, type, "");
      }
      return of(parent, field);
    } else if (type.kind() == TypeKind.NULL) {
      return parent;
    } else if (type.kind() != TypeKind.MAP && type.kind() != TypeKind.ANY) {
      throw location.semanticError(type.withArticle() + " has no fields");
    }
    return member(
        type,
        context -> {
          Object value = evaluator.evaluate(context);
          return value == null ? null : Rows.entry(asMap(value, location), name);
        });
  }

  public static BoundExpression of(BoundExpression parent, Field field) {
    Evaluator evaluator = parent.evaluator();
    return new BoundExpression(
        DataType.of(field.schema()),
        context ->
            evaluator.evaluate(context) instanceof Struct struct ? Rows.get(struct, field) : null,
        null,
        parent.passThrough() && !requireNonNull(parent.type().schema()).isOptional());
  }

  /**
   * Array indexes start at 1, and -1 is the last element. A map's key must match in letter case.
   */
  public static BoundExpression subscript(CallBinding call) {
    DataType type = call.type(0);
    return switch (type.kind()) {
      case NULL -> BoundExpression.NULL;
      case ANY -> member(type, call.lateBound(DataType.ANY, FieldAccess::subscript).evaluator());
      case ARRAY ->
          member(
              type,
              call.withParameters(ParameterType.ARRAY, ParameterType.INTEGER)
                  .strict(type.member(), a -> element(a.list(0), a.asLong(1)))
                  .evaluator());
      case MAP -> {
        DataType key = type.schema() == null ? DataType.STRING : type.key();
        CallBinding cast = call.withOperands(call.operand(0), Casts.to(key, call.operand(1), call));
        yield member(type, cast.strict(type.member(), a -> a.map(0).get(a.value(1))).evaluator());
      }
      default ->
          throw call.semanticError(
              "only an ARRAY or a MAP takes [], and this is " + type.withArticle());
    };
  }

  public static @Nullable Field find(DataType struct, NodeLocation location, String name) {
    int index = Names.indexOf(name, names(struct), location::semanticError);
    return index < 0 ? null : struct.fields().get(index);
  }

  /** Returns the field's name as the first STRUCT that has it spells it, or else the given name. */
  public static String spelling(NodeLocation location, String name, @Nullable DataType... holders) {
    for (DataType type : holders) {
      Field field =
          type != null && type.kind() == TypeKind.STRUCT ? find(type, location, name) : null;
      if (field != null) {
        return field.name();
      }
    }
    return name;
  }

  public static List<String> names(DataType struct) {
    return struct.fields().stream().map(Field::name).toList();
  }

  public static SemanticException absent(
      NodeLocation location, String name, DataType struct, String elsewhere) {
    List<String> names = names(struct);
    return location.semanticError(
        "there is no field "
            + Names.quote(name)
            + " among "
            + names
            + elsewhere
            + Spelling.suggestion(name, names));
  }

  /** Returns a schemaless value as a map. A value with no fields is a bad record. */
  public static Map<?, ?> asMap(Object value, NodeLocation location) {
    if (value instanceof Map<?, ?> map) {
      return map;
    } else if (value instanceof Struct struct) {
      return (Map<?, ?>) SchemalessValues.from(DataType.of(struct.schema())).apply(struct);
    }
    throw location.badRecord(DataType.ofValue(value).withArticle() + " has no fields");
  }

  private static BoundExpression member(DataType collection, Evaluator evaluator) {
    return new BoundExpression(collection.member(), evaluator, null, collection.schema() == null);
  }

  private static @Nullable Object element(List<?> list, long position) {
    long index = position < 0 ? list.size() + position : position - 1;
    return index >= 0 && index < list.size() ? list.get((int) index) : null;
  }
}
