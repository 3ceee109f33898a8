package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.StructShape;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** {@code ARRAY[..]}, {@code MAP(k := v)} and {@code STRUCT(f := v)}. */
final class Constructors {
  private Constructors() {}

  static Expression array(Call call) {
    Call elements = members(call);
    return elements.lenient(Type.arrayOf(memberType(elements)), a -> Arrays.asList(held(a)));
  }

  /** The operands are a key and its value, in turns. */
  static Expression map(Call call) {
    int count = call.operands().size() / 2;
    Call keys = members(everyOther(call, 0));
    Call values = members(everyOther(call, 1));
    Type type = Type.mapOf(memberType(keys), memberType(values));
    if (memberType(keys).kind().isNested()) {
      throw call.mistake("a map's key cannot be " + memberType(keys).withArticle());
    }
    Stream<Expression> operands =
        type.schema() == null
            ? Stream.concat(
                keys.operands().stream().map(key -> Casts.to(Type.STRING, key, call)),
                values.operands().stream().map(Constructors::untyped))
            : Stream.concat(keys.operands().stream(), values.operands().stream());
    return call.with(operands.toArray(Expression[]::new))
        .lenient(
            type,
            a -> {
              @Nullable Object[] held = held(a);
              Map<Object, @Nullable Object> map = new LinkedHashMap<>();
              for (int i = 0; i < count; i++) {
                Object key = held[i];
                if (key == null || map.containsKey(key)) {
                  throw new BadRecordException(
                      "a map's key is " + (key == null ? "null" : "there twice"));
                }
                map.put(key, held[count + i]);
              }
              return map;
            });
  }

  /** A map, if one of its members has no schema. */
  static Expression struct(Call call, List<String> names) {
    if (call.operands().stream().anyMatch(member -> member.type().schema() == null)) {
      return call.with(
              call.operands().stream().map(Constructors::untyped).toArray(Expression[]::new))
          .lenient(
              Type.ANY_MAP,
              a -> {
                Map<String, @Nullable Object> map = new LinkedHashMap<>();
                for (Object member : held(a)) {
                  map.put(names.get(map.size()), member);
                }
                return map;
              });
    }
    Expression[] members =
        call.operands().stream().map(Expression::stored).toArray(Expression[]::new);
    SchemaBuilder schema = SchemaBuilder.struct().optional();
    for (int i = 0; i < members.length; i++) {
      schema.field(names.get(i), members[i].type().schema());
    }
    StructShape shape = new StructShape(schema.build());
    return call.with(members)
        .lenient(Type.of(shape.schema()), a -> shape.putAll(shape.create(), 0, held(a)));
  }

  private static Call everyOther(Call call, int first) {
    return call.with(
        IntStream.range(0, call.operands().size() / 2)
            .mapToObj(i -> call.operand(2 * i + first))
            .toArray(Expression[]::new));
  }

  private static Call members(Call call) {
    Call unified = CommonType.unify(call);
    return call.with(
        memberType(unified).schema() == null
            ? call.operands().stream().map(Constructors::untyped).toArray(Expression[]::new)
            : unified.operands().toArray(Expression[]::new));
  }

  private static Type memberType(Call members) {
    return members.operands().isEmpty() ? Type.NULL : members.type(0);
  }

  private static Expression untyped(Expression member) {
    return Expression.verbatim(Type.ANY, member.untyped());
  }

  /** Members count in full, since whatever writes the result copies them. */
  private static @Nullable Object[] held(Arguments arguments) {
    for (Object member : arguments.values) {
      arguments.input().make(RecordSize.of(member));
    }
    return arguments.values.clone();
  }
}
