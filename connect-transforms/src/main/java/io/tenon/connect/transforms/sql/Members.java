package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.Spelling;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** {@code a->b} and {@code a[b]}. Either gives null for null. */
final class Members {
  private Members() {}

  static Expression named(Expression parent, Place place, String name) {
    Type type = parent.type();
    Evaluator code = parent.code();
    if (type.kind() == Kind.STRUCT) {
      Field field = find(type, place, name);
      if (field == null) {
        throw absent(place, name, type, "");
      }
      return of(parent, field);
    } else if (type.kind() == Kind.NULL) {
      return parent;
    } else if (type.kind() != Kind.MAP && type.kind() != Kind.ANY) {
      throw place.mistake(type.withArticle() + " has no fields");
    }
    return member(
        type,
        input -> {
          Object value = code.evaluate(input);
          return value == null ? null : Rows.entry(asMap(value, place), name);
        });
  }

  static Expression of(Expression parent, Field field) {
    Evaluator code = parent.code();
    return new Expression(
        Type.of(field.schema()),
        input -> code.evaluate(input) instanceof Struct struct ? Rows.get(struct, field) : null,
        null,
        parent.verbatim() && !requireNonNull(parent.type().schema()).isOptional());
  }

  /** Arrays start at 1, and -1 is the last. A map's key must be spelt exactly. */
  static Expression subscript(Call call) {
    Type type = call.type(0);
    return switch (type.kind()) {
      case NULL -> Expression.NULL;
      case ANY -> member(type, call.late(Type.ANY, Members::subscript).code());
      case ARRAY ->
          member(
              type,
              call.taking(Parameter.ARRAY, Parameter.INTEGER)
                  .strict(type.member(), a -> element(a.list(0), a.whole(1)))
                  .code());
      case MAP -> {
        Type key = type.schema() == null ? Type.STRING : type.key();
        Call cast = call.with(call.operand(0), Casts.to(key, call.operand(1), call));
        yield member(type, cast.strict(type.member(), a -> a.map(0).get(a.value(1))).code());
      }
      default ->
          throw call.mistake("only an ARRAY or a MAP takes [], and this is " + type.withArticle());
    };
  }

  static @Nullable Field find(Type struct, Place place, String name) {
    int index = Names.indexOf(name, names(struct), place::mistake);
    return index < 0 ? null : struct.fields().get(index);
  }

  /** How the first of these types that has the field spells it, or else the name itself. */
  static String spelling(Place place, String name, @Nullable Type... holders) {
    for (Type type : holders) {
      Field field = type != null && type.kind() == Kind.STRUCT ? find(type, place, name) : null;
      if (field != null) {
        return field.name();
      }
    }
    return name;
  }

  static List<String> names(Type struct) {
    return struct.fields().stream().map(Field::name).toList();
  }

  static SqlMistake absent(Place place, String name, Type struct, String elsewhere) {
    List<String> names = names(struct);
    return place.mistake(
        "there is no field "
            + Names.quote(name)
            + " among "
            + names
            + elsewhere
            + Spelling.suggestion(name, names));
  }

  /** A value with no schema, as a map. */
  static Map<?, ?> asMap(Object value, Place place) {
    if (value instanceof Map<?, ?> map) {
      return map;
    } else if (value instanceof Struct struct) {
      return (Map<?, ?>) Untyped.from(Type.of(struct.schema())).apply(struct);
    }
    throw place.blame(Type.ofValue(value).withArticle() + " has no fields");
  }

  private static Expression member(Type collection, Evaluator code) {
    return new Expression(collection.member(), code, null, collection.schema() == null);
  }

  private static @Nullable Object element(List<?> list, long position) {
    long index = position < 0 ? list.size() + position : position - 1;
    return index >= 0 && index < list.size() ? list.get((int) index) : null;
  }
}
