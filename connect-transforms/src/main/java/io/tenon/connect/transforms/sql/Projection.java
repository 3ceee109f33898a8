package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.value.StructShape;
import io.tenon.connect.core.value.Temporals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.kafka.connect.data.Struct;

/** The items of a SELECT, compiled. A Struct gives a Struct, and a map a map. For one thread. */
public final class Projection {
  private static final long MAP_ENTRY_BYTES = 32;

  private final Plans<Plan> plans;

  private record Plan(RowBuilder rows, List<ToIntFunction<Input>> explosions) {}

  Projection(List<Item> items, String option, Temporals bareNumbers) {
    plans =
        new Plans<>(
            option, bareNumbers, true, scope -> new Plan(builder(items, scope), scope.explosions));
  }

  /** One row, or one for each element that EXPLODE finds. */
  public List<Object> rows(Input input) {
    Plan plan = plans.get(input);
    if (plan.explosions.isEmpty()) {
      return List.of(plan.rows.build(input, false));
    }
    int count =
        plan.explosions.stream().mapToInt(explosion -> explosion.applyAsInt(input)).max().orElse(0);
    if (count > LookupTable.MAX_ROWS) {
      throw new BadRecordException(
          "EXPLODE would make more than " + LookupTable.MAX_ROWS + " records");
    }
    List<Object> rows = new ArrayList<>(count);
    for (input.element = 0; input.element < count; input.element++) {
      Object row = plan.rows.build(input, false);
      input.make(
          row instanceof Map<?, ?> map
              ? MAP_ENTRY_BYTES * map.size()
              : Integer.BYTES * (long) ((Struct) row).schema().fields().size());
      rows.add(row);
    }
    return rows;
  }

  /**
   * The row of a change event's {@code before}. That may hold mere placeholders, so an item that
   * cannot be computed is null, as is every EXPLODE.
   */
  public Object formerRow(Input input) {
    input.element = Integer.MAX_VALUE;
    return plans.get(input).rows.build(input, true);
  }

  static RowBuilder builder(List<Item> items, Scope scope) {
    Type row = requireNonNull(scope.row);
    return row.kind() == Kind.STRUCT
        ? new StructBuilder(items, scope, StructShape.like(requireNonNull(row.schema())))
        : new MapBuilder(items, scope);
  }
}
