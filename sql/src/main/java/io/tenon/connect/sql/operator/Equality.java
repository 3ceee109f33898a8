package io.tenon.connect.sql.operator;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.sql.eval.Arguments;
import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.CallBinding;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.NumericBinding;
import io.tenon.connect.sql.eval.ValueSlot;
import io.tenon.connect.sql.tree.SemanticException;
import io.tenon.connect.sql.type.DataType;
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
 * The rules that equality needs beyond {@link Comparisons} in order to agree with {@link Keys}. An
 * instance compares two collections, by applying {@code =} to each pair of members.
 */
public final class Equality {
  private static final int MAX_TYPE_PAIRS = 64;
  private static final String AMBIGUOUS =
      "the values are spelt differently, and are equal only if both are read as a number, a time or"
          + " a boolean; CAST one of them to the type that is meant";

  private final CallBinding call;
  private final Cache<List<DataType>, Function<EvaluationContext, Comparator<Object>>> comparators =
      Caches.bounded(MAX_TYPE_PAIRS);

  private record TypedValue(DataType type, @Nullable Object value) {}

  private Equality(CallBinding call) {
    this.call = call;
  }

  /** Binds a comparison of two arrays, maps or Structs, which gives zero if they are equal. */
  static BoundExpression ofCollections(CallBinding call) {
    Equality equality = new Equality(call);
    return call.strict(
        DataType.INT,
        a -> {
          TypedValue left = new TypedValue(call.type(0), a.value(0));
          return equality.equal(left, new TypedValue(call.type(1), a.value(1)), a.context(), 0)
              ? 0
              : 1;
        });
  }

  /**
   * Binds {@code order}, and rejects values that it finds equal although their keys differ. That
   * happens only if neither operand has a declared type. For example, 1 would equal both '1' and
   * '1.0', which are different strings.
   */
  static BoundExpression unambiguous(
      CallBinding call, Function<CallBinding, BoundExpression> order) {
    Object left = call.operand(0).literal();
    Object right = call.operand(1).literal();
    if (left != null
        && right != null
        && (isNonCanonicalText(left, right) || isNonCanonicalText(right, left))) {
      throw call.semanticError(AMBIGUOUS);
    } else if (call.type(0).schema() != null || call.type(1).schema() != null) {
      return order.apply(call);
    }
    return ValueSlot.evaluatingOnce(
        call.operand(0),
        first ->
            ValueSlot.evaluatingOnce(
                call.operand(1),
                second ->
                    call.withOperands(first, second, order.apply(call.withOperands(first, second)))
                        .strict(DataType.INT, Equality::requireSameKeys)));
  }

  /**
   * Returns a hash key. Two values of one type have equal keys exactly if {@code =} holds for them.
   */
  public static Object key(@Nullable Object value, DataType type, EvaluationContext context) {
    context.countSteps(RecordSize.of(value));
    return value == null ? DataType.NULL : ByteBuffer.wrap(Keys.encode(type.schema(), value));
  }

  /** The arguments are the two values and the result of comparing them. */
  private static Object requireSameKeys(Arguments a) {
    if (a.value(2).equals(0)
        && !a.value(0).equals(a.value(1))
        && !Json.isNested(a.value(0))
        && !key(a.value(0), DataType.ANY, a.context())
            .equals(key(a.value(1), DataType.ANY, a.context()))) {
      throw new BadRecordException(AMBIGUOUS);
    }
    return a.value(2);
  }

  /** Returns whether the text denotes the number, but is not its canonical form. */
  private static boolean isNonCanonicalText(Object text, Object number) {
    if (!(text instanceof String spelling && number instanceof Number)
        || !NumericBinding.isNumber(spelling)) {
      return false;
    }
    ByteBuffer canonical = ByteBuffer.wrap(Keys.encode(null, number));
    return canonical.equals(ByteBuffer.wrap(Keys.encode(null, NumericBinding.parse(spelling))))
        && !canonical.equals(ByteBuffer.wrap(Keys.encode(null, spelling)));
  }

  /** Within a collection, a null equals a null. */
  private boolean equal(TypedValue left, TypedValue right, EvaluationContext context, int depth) {
    if (depth > Json.MAX_DEPTH) {
      throw new BadRecordException("the value is nested more than " + Json.MAX_DEPTH + " deep");
    } else if (left.value == null || right.value == null) {
      return left.value == null && right.value == null;
    } else if (isCollection(left) != isCollection(right)) {
      return false;
    } else if (!isCollection(left)) {
      context.countSteps(RecordSize.of(left.value));
      return comparator(left.type, right.type).apply(context).compare(left.value, right.value) == 0;
    } else if (left.value instanceof List<?> first && right.value instanceof List<?> second) {
      boolean equal = first.size() == second.size();
      for (int i = 0; equal && i < first.size(); i++) {
        TypedValue element = new TypedValue(left.type.member(), first.get(i));
        equal =
            equal(element, new TypedValue(right.type.member(), second.get(i)), context, depth + 1);
      }
      return equal;
    }
    return Rows.isRow(left.value)
        && Rows.isRow(right.value)
        && equalRows(members(left, context), members(right, context), context, depth);
  }

  private boolean equalRows(
      Map<Object, TypedValue> left,
      Map<Object, TypedValue> right,
      EvaluationContext context,
      int depth) {
    return left.keySet().equals(right.keySet())
        && left.entrySet().stream()
            .allMatch(
                member ->
                    equal(
                        member.getValue(),
                        requireNonNull(right.get(member.getKey())),
                        context,
                        depth + 1));
  }

  private Function<EvaluationContext, Comparator<Object>> comparator(
      DataType left, DataType right) {
    try {
      return comparators.get(
          List.of(left, right), types -> Comparisons.comparator(call, left, right, false));
    } catch (SemanticException e) {
      throw new BadRecordException("a member: " + e.getMessage());
    }
  }

  /** Debezium's variable-scale decimal is a Struct, but counts as a number. */
  private static boolean isCollection(TypedValue member) {
    return Json.isNested(member.value) && !member.type.kind().isNumber();
  }

  /** Returns the members of a Struct or a map, indexed by the {@link #key} of their names. */
  private static Map<Object, TypedValue> members(TypedValue row, EvaluationContext context) {
    Map<Object, TypedValue> members = new HashMap<>();
    if (row.value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        members.put(
            key(field.name(), DataType.STRING, context),
            new TypedValue(DataType.of(field.schema()), Rows.get(struct, field)));
      }
    } else if (row.value instanceof Map<?, ?> map) {
      map.forEach(
          (name, value) ->
              members.put(
                  key(name, row.type.key(), context), new TypedValue(row.type.member(), value)));
    }
    return members;
  }
}
