package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.BoundedCache;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.Rows;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * What equality has beyond the order of {@link Comparisons}, so that it agrees with {@link Keys}.
 * An instance compares two collections member by member, as {@code =} compares each pair.
 */
final class Equality {
  private static final int MAX_TYPE_PAIRS = 64;
  private static final String AMBIGUOUS =
      "the values are spelt differently, and are equal only if both are read as a number, a time or"
          + " a boolean; CAST one of them to the type that is meant";

  private final Call call;
  private final BoundedCache<List<Type>, Function<Input, Comparator<Object>>> comparators =
      new BoundedCache<>(MAX_TYPE_PAIRS);

  private record Member(Type type, @Nullable Object value) {}

  private Equality(Call call) {
    this.call = call;
  }

  /** Gives an INT that is zero if the call's two arrays, or two maps or Structs, are equal. */
  static Expression ofCollections(Call call) {
    Equality equality = new Equality(call);
    return call.strict(
        Type.INT,
        a -> {
          Member left = new Member(call.type(0), a.value(0));
          return equality.equal(left, new Member(call.type(1), a.value(1)), a.input(), 0) ? 0 : 1;
        });
  }

  /**
   * Binds {@code order} so that it finds no two values equal that have different keys. That can
   * happen only where no declared type says how to read them, as with 1 and '1.0', since '1' and
   * '1.0' are different texts.
   */
  static Expression unambiguous(Call call, Function<Call, Expression> order) {
    Object left = call.operand(0).literal();
    Object right = call.operand(1).literal();
    if (left != null && right != null && (isRespelt(left, right) || isRespelt(right, left))) {
      throw call.mistake(AMBIGUOUS);
    } else if (call.type(0).schema() != null || call.type(1).schema() != null) {
      return order.apply(call);
    }
    return Slot.sharing(
        call.operand(0),
        first ->
            Slot.sharing(
                call.operand(1),
                second ->
                    call.with(first, second, order.apply(call.with(first, second)))
                        .strict(Type.INT, Equality::requireSameKeys)));
  }

  /** Equal for two values of one type just when {@code =} finds them equal. */
  static Object key(@Nullable Object value, Type type, Input input) {
    input.work(RecordSize.of(value));
    return value == null ? Type.NULL : ByteBuffer.wrap(Keys.encode(type.schema(), value));
  }

  /** The arguments are the two values, and their order. */
  private static Object requireSameKeys(Arguments a) {
    if (a.value(2).equals(0)
        && !a.value(0).equals(a.value(1))
        && !Json.isNested(a.value(0))
        && !key(a.value(0), Type.ANY, a.input()).equals(key(a.value(1), Type.ANY, a.input()))) {
      throw new BadRecordException(AMBIGUOUS);
    }
    return a.value(2);
  }

  /** Whether a text spells a number in another way than its canonical one. */
  private static boolean isRespelt(Object text, Object number) {
    if (!(text instanceof String spelling && number instanceof Number)
        || !Numerics.isNumber(spelling)) {
      return false;
    }
    ByteBuffer canonical = ByteBuffer.wrap(Keys.encode(null, number));
    return canonical.equals(ByteBuffer.wrap(Keys.encode(null, Numerics.parse(spelling))))
        && !canonical.equals(ByteBuffer.wrap(Keys.encode(null, spelling)));
  }

  /** Within a collection, a null equals a null. */
  private boolean equal(Member left, Member right, Input input, int depth) {
    if (depth > Json.MAX_DEPTH) {
      throw new BadRecordException("the value is nested more than " + Json.MAX_DEPTH + " deep");
    } else if (left.value == null || right.value == null) {
      return left.value == null && right.value == null;
    } else if (isCollection(left) != isCollection(right)) {
      return false;
    } else if (!isCollection(left)) {
      input.work(RecordSize.of(left.value));
      return comparator(left.type, right.type).apply(input).compare(left.value, right.value) == 0;
    } else if (left.value instanceof List<?> first && right.value instanceof List<?> second) {
      boolean equal = first.size() == second.size();
      for (int i = 0; equal && i < first.size(); i++) {
        Member element = new Member(left.type.member(), first.get(i));
        equal = equal(element, new Member(right.type.member(), second.get(i)), input, depth + 1);
      }
      return equal;
    }
    return Rows.isRow(left.value)
        && Rows.isRow(right.value)
        && equalRows(members(left, input), members(right, input), input, depth);
  }

  private boolean equalRows(
      Map<Object, Member> left, Map<Object, Member> right, Input input, int depth) {
    return left.keySet().equals(right.keySet())
        && left.entrySet().stream()
            .allMatch(
                member ->
                    equal(
                        member.getValue(),
                        requireNonNull(right.get(member.getKey())),
                        input,
                        depth + 1));
  }

  private Function<Input, Comparator<Object>> comparator(Type left, Type right) {
    try {
      return comparators.get(
          List.of(left, right), types -> Comparisons.comparator(call, left, right, false));
    } catch (SqlMistake e) {
      throw new BadRecordException("a member: " + e.getMessage());
    }
  }

  /** Debezium's decimal of any scale is a Struct, and stands for a number. */
  private static boolean isCollection(Member member) {
    return Json.isNested(member.value) && !member.type.kind().isNumber();
  }

  /** Of a Struct or a map, by the keys of their names. */
  private static Map<Object, Member> members(Member row, Input input) {
    Map<Object, Member> members = new HashMap<>();
    if (row.value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        members.put(
            key(field.name(), Type.STRING, input),
            new Member(Type.of(field.schema()), Rows.get(struct, field)));
      }
    } else if (row.value instanceof Map<?, ?> map) {
      map.forEach(
          (name, value) ->
              members.put(key(name, row.type.key(), input), new Member(row.type.member(), value)));
    }
    return members;
  }
}
