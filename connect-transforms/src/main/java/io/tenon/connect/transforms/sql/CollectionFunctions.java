package io.tenon.connect.transforms.sql;

import static io.tenon.connect.transforms.sql.Parameter.ARRAY;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Nested;
import io.tenon.connect.core.value.Scalars;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions of arrays and maps. */
final class CollectionFunctions {
  static final String EXPLODE = "EXPLODE";

  private static final Parameter DIRECTION = Parameter.choice("a direction", Direction.class);

  static final Definition.Group GROUP =
      new Definition.Group("Arrays and maps")
          .define(
              "ARRAY_LENGTH(array)",
              "The number of its elements.",
              "ARRAY_LENGTH(ARRAY[4, NULL])",
              call -> call.taking(ARRAY).strict(Type.INT, a -> a.list(0).size()))
          .define(
              "ARRAY_CONTAINS(array, value)",
              "Whether an element equals the value.",
              "ARRAY_CONTAINS(ARRAY[1, 2], 2)",
              CollectionFunctions::contains)
          .define(
              "ARRAY_JOIN(array[, separator])",
              "Its elements as one text, with commas unless another separator is given. Nulls are"
                  + " left out.",
              "ARRAY_JOIN(ARRAY[1, 2], ' and ')",
              CollectionFunctions::join)
          .define(
              "ARRAY_DISTINCT(array)",
              "With only the first of equal elements.",
              "ARRAY_DISTINCT(ARRAY[2, 1, 2])",
              CollectionFunctions::distinct)
          .define(
              "ARRAY_CONCAT(array, other)",
              "One after the other. A null array is left out.",
              "ARRAY_CONCAT(ARRAY[1], ARRAY[2, 3])",
              CollectionFunctions::concat)
          .define(
              "ARRAY_SORT(array[, direction])",
              "In `ASC` or `DESC` order, with nulls last.",
              "ARRAY_SORT(ARRAY[1, NULL, 3], 'DESC')",
              CollectionFunctions::sort)
          .define(
              "SLICE(array, from, to)",
              "The elements at those positions and between them. Null if the array lacks one. A"
                  + " null position is that end of the array.",
              "SLICE(ARRAY[5, 6, 7], 2, 3)",
              call ->
                  call.taking(ARRAY, Parameter.INTEGER)
                      .lenient(array(call), CollectionFunctions::slice))
          .define(
              "MAP_KEYS(map)",
              "An array of its keys.",
              "MAP_KEYS(MAP('a' := 1, 'b' := 2))",
              call ->
                  call.taking(Parameter.MAP)
                      .strict(Type.arrayOf(map(call).key()), a -> copy(a.map(0).keySet(), a)))
          .define(
              "MAP_VALUES(map)",
              "An array of its values, in the same order.",
              "MAP_VALUES(MAP('a' := 1, 'b' := 2))",
              call ->
                  call.taking(Parameter.MAP)
                      .strict(Type.arrayOf(map(call).member()), a -> copy(a.map(0).values(), a)))
          .define(
              "EXPLODE(array)",
              "One record for each element. Only among the items of a stage's SELECT. Several"
                  + " advance together, and the shorter give nulls.",
              "EXPLODE(ARRAY['a', 'b'])",
              call -> new Expression(array(call), call.taking(ARRAY).read(0)));

  private enum Direction {
    ASC,
    ASCENDING,
    DESC,
    DESCENDING
  }

  private CollectionFunctions() {}

  /** Turns the array that EXPLODE's definition gives into its current element. */
  static Expression explode(Expression array, Scope scope) {
    Slot elements = new Slot(array);
    scope.explosions.add(
        input -> {
          elements.value = array.code().evaluate(input);
          return elements.value instanceof List<?> list ? list.size() : 0;
        });
    return new Expression(
        array.type().member(),
        input ->
            elements.value instanceof List<?> list && input.element < list.size()
                ? list.get(input.element)
                : null);
  }

  /** The first operand's type, as far as it is known to be an array's. */
  private static Type array(Call call) {
    return call.type(0).kind() == Kind.ARRAY ? call.type(0) : Type.ANY_ARRAY;
  }

  private static Type map(Call call) {
    return call.type(0).kind() == Kind.MAP ? call.type(0) : Type.ANY_MAP;
  }

  private static List<@Nullable Object> copy(Collection<?> elements, Arguments a) {
    a.input().make((long) Integer.BYTES * elements.size());
    return new ArrayList<>(elements);
  }

  private static Expression contains(Call call) {
    Function<Input, Comparator<Object>> equality =
        Comparisons.comparator(call, array(call).member(), call.type(1), false);
    return call.taking(ARRAY, Parameter.VALUE)
        .strict(
            Type.BOOLEAN,
            a -> {
              Comparator<Object> order = equality.apply(a.input());
              return a.list(0).stream()
                  .anyMatch(element -> element != null && order.compare(element, a.value(1)) == 0);
            });
  }

  private static Expression join(Call call) {
    Coercion texts = Nested.eachElement(Scalars.TEXT.from(array(call).member().schema()));
    return call.taking(ARRAY, Parameter.TEXT)
        .strict(
            Type.STRING,
            a ->
                Texts.join(
                    a.has(1) ? a.text(1) : ",",
                    (List<?>) texts.apply(copy(a.list(0), a)),
                    a.input()));
  }

  private static Expression distinct(Call call) {
    Type member = array(call).member();
    return call.taking(ARRAY)
        .strict(
            array(call),
            a -> {
              Set<Object> seen = new HashSet<>();
              List<@Nullable Object> kept = copy(a.list(0), a);
              kept.removeIf(element -> !seen.add(Equality.key(element, member, a.input())));
              return kept;
            });
  }

  private static Expression concat(Call call) {
    Call unified = CommonType.unify(call);
    return unified
        .taking(ARRAY)
        .lenient(
            array(unified),
            a -> {
              if (a.values[0] == null || a.values[1] == null) {
                return a.values[a.values[0] == null ? 1 : 0];
              }
              a.input().make(RecordSize.of(a.value(0)) + RecordSize.of(a.value(1)));
              return Stream.concat(a.list(0).stream(), a.list(1).stream()).toList();
            });
  }

  private static Expression sort(Call call) {
    Type member = array(call).member();
    Function<Input, Comparator<Object>> ascending =
        Comparisons.comparator(call, member, member, true);
    return call.taking(ARRAY, DIRECTION)
        .strict(
            array(call),
            a -> {
              Comparator<Object> order = ascending.apply(a.input());
              boolean descends =
                  a.has(1) && a.get(1, Direction.class).compareTo(Direction.DESC) >= 0;
              List<@Nullable Object> sorted = copy(a.list(0), a);
              try {
                sorted.sort(Comparator.nullsLast(descends ? order.reversed() : order));
              } catch (IllegalArgumentException e) {
                throw new BadRecordException("numbers and text together have no one order");
              }
              return sorted;
            });
  }

  private static @Nullable Object slice(Arguments a) {
    if (!(a.values[0] instanceof List<?> list)) {
      return null;
    }
    long from = a.values[1] == null ? 1 : a.whole(1);
    long to = a.values[2] == null ? list.size() : a.whole(2);
    return from < 1 || to > list.size() || to < from - 1
        ? null
        : copy(list.subList((int) from - 1, (int) to), a);
  }
}
