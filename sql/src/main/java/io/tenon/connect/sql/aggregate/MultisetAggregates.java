package io.tenon.connect.sql.aggregate;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.CallBinding;
import io.tenon.connect.sql.eval.Evaluator;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Binds the aggregate functions whose result follows from the sorted multiset of a group's values.
 * MIN needs its least entry, TOPK its greatest few, and COLLECT_LIST all of them.
 */
final class MultisetAggregates {
  private static final int MAX_ELEMENTS = 10_000;

  private final CallBinding call;
  private final BoundExpression value;
  private final BoundExpression position;
  private final boolean retracts;

  MultisetAggregates(CallBinding call, BoundExpression position, boolean retracts) {
    this.call = call;
    this.position = position;
    this.retracts = retracts;
    value = call.operand(0);
  }

  Aggregator distinctCount() {
    return new Aggregator(
        Schema.OPTIONAL_INT64_SCHEMA,
        key(false, value).unlessNull(0),
        EntryCounts::ofChanges,
        DistinctCount::new);
  }

  Aggregator extreme(boolean greatest) {
    requireOrdered();
    SortKey key = key(greatest, value);
    return least(value.type(), key.unlessNull(0), 1, entries -> first(entries, key));
  }

  /** Two entries are enough to tell that the rows differ. */
  Aggregator sharedValue() {
    SortKey key = key(false, value);
    return least(
        value.type(), key::encode, 2, entries -> entries.size() == 1 ? first(entries, key) : null);
  }

  Aggregator topDistinct() {
    requireOrdered();
    SortKey key = key(true, value);
    return least(
        DataType.arrayOf(value.type()),
        key.unlessNull(0),
        size(1),
        entries -> distinct(entries, key));
  }

  Aggregator top() {
    requireOrdered();
    int columns = call.operands().size() - 1;
    int k = size(columns);
    SortKey key = new SortKey(call.location(), call.operands().subList(0, columns), true);
    if (columns == 1) {
      return least(
          DataType.arrayOf(value.type()),
          key.unlessNull(0),
          k,
          entries -> repeated(entries, k, key::last));
    }
    SchemaBuilder element = SchemaBuilder.struct().optional();
    for (int i = 0; i < columns; i++) {
      element.field(i == 0 ? "sort_col" : "col" + (i - 1), call.type(i).schema());
    }
    StructShape shape = new StructShape(element.build());
    return least(
        DataType.arrayOf(DataType.of(shape.schema())),
        key.unlessNull(0),
        k,
        entries ->
            repeated(entries, k, entry -> shape.putAll(shape.create(), 0, key.decode(entry))));
  }

  Aggregator byOffset(boolean latest) {
    int last = call.operands().size() - 1;
    Object flag = last == 0 ? null : call.operand(last).literal();
    if (last == 2 && !(flag instanceof Boolean)) {
      throw call.semanticError("ignoreNulls must be TRUE or FALSE");
    }
    SortKey key = key(latest, position, value);
    Evaluator entry = Boolean.FALSE.equals(flag) ? key::encode : key.unlessNull(1);
    if (last == (flag instanceof Boolean ? 1 : 0)) {
      return least(value.type(), entry, 1, entries -> first(entries, key));
    }
    int n = size(1);
    return least(
        DataType.arrayOf(value.type()),
        entry,
        n,
        entries -> repeated(latest ? entries.descendingMap() : entries, n, key::last));
  }

  Aggregator list() {
    SortKey key = key(false, position, value);
    return all(
        DataType.arrayOf(value.type()),
        key::encode,
        entries -> repeated(entries, EntryCounts.UNLIMITED, key::last));
  }

  Aggregator set() {
    SortKey key = key(false, value);
    DataType type = DataType.arrayOf(value.type());
    if (retracts) {
      return all(type, key::encode, entries -> distinct(entries, key));
    }
    SortKey positions = key(false, position);
    return NumericAggregates.of(
        type,
        context -> FirstAppearances.argument(key.encode(context), positions.encode(context)),
        () -> new FirstAppearances(key));
  }

  Aggregator histogram() {
    if (value.kind() != TypeKind.STRING) {
      throw call.semanticError(
          "expected text, found " + value.type().withArticle() + "; CAST it to STRING");
    }
    SortKey key = key(false, value);
    return all(
        DataType.mapOf(DataType.STRING, DataType.BIGINT),
        key.unlessNull(0),
        entries -> {
          Map<@Nullable Object, Long> counts = new LinkedHashMap<>();
          entries.forEach((entry, count) -> counts.put(key.last(entry), count));
          return counts;
        });
  }

  private Aggregator all(DataType type, Evaluator entry, EntryCounts.Result result) {
    return NumericAggregates.of(type, entry, () -> new EntryCounts(EntryCounts.UNLIMITED, result));
  }

  private Aggregator least(DataType type, Evaluator entry, int limit, EntryCounts.Result result) {
    return retracts
        ? new Aggregator(
            requireNonNull(type.schema()),
            entry,
            EntryCounts::ofChanges,
            () -> new RetractingLeastEntries(limit, result))
        : NumericAggregates.of(type, entry, () -> new EntryCounts(limit, result));
  }

  private SortKey key(boolean descending, BoundExpression... parts) {
    return new SortKey(call.location(), List.of(parts), descending);
  }

  private int size(int operand) {
    if (call.operand(operand).literal() instanceof Integer size
        && size > 0
        && size <= MAX_ELEMENTS) {
      return size;
    }
    throw call.semanticError(
        "the number of values must be written as a whole number from 1 to " + MAX_ELEMENTS);
  }

  private void requireOrdered() {
    if (value.kind().isNested()) {
      throw call.semanticError(
          value.type().withArticle() + " cannot be ordered; use one of its members");
    }
  }

  private static @Nullable Object first(NavigableMap<byte[], Long> entries, SortKey key) {
    return entries.isEmpty() ? null : key.last(entries.firstKey());
  }

  private static List<@Nullable Object> distinct(NavigableMap<byte[], Long> entries, SortKey key) {
    return entries.keySet().stream().map(key::last).toList();
  }

  /** Returns the entries' values, each as often as its count says, up to the limit. */
  private static List<@Nullable Object> repeated(
      NavigableMap<byte[], Long> entries, int limit, Function<byte[], @Nullable Object> values) {
    List<@Nullable Object> list = new ArrayList<>();
    entries.forEach(
        (entry, count) ->
            list.addAll(
                Collections.nCopies(
                    (int) Math.min(count, limit - list.size()), values.apply(entry))));
    return list;
  }
}
