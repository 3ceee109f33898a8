package io.tenon.connect.sql.function;

import static io.tenon.connect.sql.eval.ParameterType.ARRAY;
import static io.tenon.connect.sql.function.FunctionSignature.signature;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.NestedCoercions;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.sql.eval.Arguments;
import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.CallBinding;
import io.tenon.connect.sql.eval.CommonType;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.ParameterType;
import io.tenon.connect.sql.operator.CodePointText;
import io.tenon.connect.sql.operator.Comparisons;
import io.tenon.connect.sql.operator.Equality;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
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

  private static final ParameterType DIRECTION =
      ParameterType.choice("a direction", SortDirection.class);

  static final FunctionGroup GROUP =
      new FunctionGroup("Arrays and maps")
          .define(
              signature("ARRAY_LENGTH", "array"),
              "The number of its elements.",
              "ARRAY_LENGTH(ARRAY[4, NULL])",
              call -> call.withParameters(ARRAY).strict(DataType.INT, a -> a.list(0).size()))
          .define(
              signature("ARRAY_CONTAINS", "array", "value"),
              "Whether an element equals the value.",
              "ARRAY_CONTAINS(ARRAY[1, 2], 2)",
              CollectionFunctions::contains)
          .define(
              signature("ARRAY_JOIN", "array").withOptional("separator"),
              "Its elements as one text, with commas unless another separator is given. Nulls are"
                  + " left out.",
              "ARRAY_JOIN(ARRAY[1, 2], ' and ')",
              CollectionFunctions::join)
          .define(
              signature("ARRAY_DISTINCT", "array"),
              "With only the first of equal elements.",
              "ARRAY_DISTINCT(ARRAY[2, 1, 2])",
              CollectionFunctions::distinct)
          .define(
              signature("ARRAY_CONCAT", "array", "other"),
              "One after the other. A null array is left out.",
              "ARRAY_CONCAT(ARRAY[1], ARRAY[2, 3])",
              CollectionFunctions::concat)
          .define(
              signature("ARRAY_SORT", "array").withOptional("direction"),
              "In `ASC` or `DESC` order, with nulls last.",
              "ARRAY_SORT(ARRAY[1, NULL, 3], 'DESC')",
              CollectionFunctions::sort)
          .define(
              signature("SLICE", "array", "from", "to"),
              "The elements at those positions and between them. Null if the array lacks one. A"
                  + " null position is that end of the array.",
              "SLICE(ARRAY[5, 6, 7], 2, 3)",
              call ->
                  call.withParameters(ARRAY, ParameterType.INTEGER)
                      .calledOnNull(array(call), CollectionFunctions::slice))
          .define(
              signature("MAP_KEYS", "map"),
              "An array of its keys.",
              "MAP_KEYS(MAP('a' := 1, 'b' := 2))",
              call ->
                  call.withParameters(ParameterType.MAP)
                      .strict(DataType.arrayOf(map(call).key()), a -> copy(a.map(0).keySet(), a)))
          .define(
              signature("MAP_VALUES", "map"),
              "An array of its values, in the same order.",
              "MAP_VALUES(MAP('a' := 1, 'b' := 2))",
              call ->
                  call.withParameters(ParameterType.MAP)
                      .strict(
                          DataType.arrayOf(map(call).member()), a -> copy(a.map(0).values(), a)))
          .define(
              FunctionKind.TABLE,
              signature("EXPLODE", "array"),
              Determinism.DETERMINISTIC,
              "One record for each element. Only among the items of a SELECT, in a stage or a"
                  + " script. Several advance together, and the shorter give nulls.",
              "EXPLODE(ARRAY['a', 'b'])",
              call -> new BoundExpression(array(call), call.withParameters(ARRAY).read(0)));

  private enum SortDirection {
    ASC,
    ASCENDING,
    DESC,
    DESCENDING
  }

  private CollectionFunctions() {}

  /** Returns the first operand's type if it is an array, and otherwise the type of any array. */
  private static DataType array(CallBinding call) {
    return call.type(0).kind() == TypeKind.ARRAY ? call.type(0) : DataType.ANY_ARRAY;
  }

  private static DataType map(CallBinding call) {
    return call.type(0).kind() == TypeKind.MAP ? call.type(0) : DataType.ANY_MAP;
  }

  private static List<@Nullable Object> copy(Collection<?> elements, Arguments a) {
    a.context().countSize((long) Integer.BYTES * elements.size());
    return new ArrayList<>(elements);
  }

  private static BoundExpression contains(CallBinding call) {
    Function<EvaluationContext, Comparator<Object>> equality =
        Comparisons.comparator(call, array(call).member(), call.type(1), false);
    return call.withParameters(ARRAY, ParameterType.VALUE)
        .strict(
            DataType.BOOLEAN,
            a -> {
              Comparator<Object> order = equality.apply(a.context());
              return a.list(0).stream()
                  .anyMatch(element -> element != null && order.compare(element, a.value(1)) == 0);
            });
  }

  private static BoundExpression join(CallBinding call) {
    Coercion texts = NestedCoercions.eachElement(Scalars.TEXT.from(array(call).member().schema()));
    return call.withParameters(ARRAY, ParameterType.TEXT)
        .strict(
            DataType.STRING,
            a ->
                CodePointText.join(
                    a.has(1) ? a.text(1) : ",",
                    (List<?>) texts.apply(copy(a.list(0), a)),
                    a.context()));
  }

  private static BoundExpression distinct(CallBinding call) {
    DataType member = array(call).member();
    return call.withParameters(ARRAY)
        .strict(
            array(call),
            a -> {
              Set<Object> seen = new HashSet<>();
              List<@Nullable Object> kept = copy(a.list(0), a);
              kept.removeIf(element -> !seen.add(Equality.key(element, member, a.context())));
              return kept;
            });
  }

  private static BoundExpression concat(CallBinding call) {
    CallBinding unified = CommonType.unify(call);
    return unified
        .withParameters(ARRAY)
        .calledOnNull(
            array(unified),
            a -> {
              if (a.values[0] == null || a.values[1] == null) {
                return a.values[a.values[0] == null ? 1 : 0];
              }
              a.context().countSize(RecordSize.of(a.value(0)) + RecordSize.of(a.value(1)));
              return Stream.concat(a.list(0).stream(), a.list(1).stream()).toList();
            });
  }

  private static BoundExpression sort(CallBinding call) {
    DataType member = array(call).member();
    Function<EvaluationContext, Comparator<Object>> ascending =
        Comparisons.comparator(call, member, member, true);
    return call.withParameters(ARRAY, DIRECTION)
        .strict(
            array(call),
            a -> {
              Comparator<Object> order = ascending.apply(a.context());
              boolean descends =
                  a.has(1) && a.get(1, SortDirection.class).compareTo(SortDirection.DESC) >= 0;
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
    long from = a.values[1] == null ? 1 : a.asLong(1);
    long to = a.values[2] == null ? list.size() : a.asLong(2);
    return from < 1 || to > list.size() || to < from - 1
        ? null
        : copy(list.subList((int) from - 1, (int) to), a);
  }
}
