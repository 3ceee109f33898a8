package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.StructShape;
import io.tenon.connect.core.value.Temporals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** The items of a SELECT, compiled. A Struct gives a Struct, and a map a map. For one thread. */
public final class Projection {
  private static final long MAP_ENTRY_BYTES = 32;

  private final List<Item> items;
  private final boolean isLoneStar;
  private final @Nullable FormerKey formerKey;
  private final Plans<Plan> plans;

  private record Plan(RowBuilder rows, List<ToIntFunction<Input>> explosions) {}

  /** The former key is null unless its columns are to move into the row. */
  Projection(
      List<Item> items, @Nullable FormerKey formerKey, String option, Temporals bareNumbers) {
    this.items = items;
    this.formerKey = formerKey;
    isLoneStar = items.size() == 1 && items.get(0).isWholeRow();
    plans =
        new Plans<>(
            option, bareNumbers, true, scope -> new Plan(builder(items, scope), scope.explosions));
  }

  /** One row, or one for each element that EXPLODE finds. */
  public List<Object> rows(Input given) {
    Input input = withFormerKey(given);
    if (isLoneStar) {
      return List.of(requireNonNull(input.row));
    }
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
   * The row of a change event's {@code before}. An item that cannot be computed is null, as is
   * every EXPLODE.
   *
   * @param partial whether the columns outside the key are mere placeholders. An item that is
   *     computed from one is then null too, or it would pass for a former value
   */
  public Object formerRow(Input given, boolean partial) {
    Input input = withFormerKey(given);
    if (isLoneStar) {
      return requireNonNull(input.row);
    }
    input.element = Integer.MAX_VALUE;
    Object row = plans.get(input).rows.build(input, true);
    for (Item item : partial ? items : List.<Item>of()) {
      if (Item.ownName(item.node()) == null && !Rows.hasAll(input.key.value(), item.columns())) {
        clear(row, requireNonNull(item.name()));
      }
    }
    return row;
  }

  /** The schema of what rows of this schema give. */
  public @Nullable Schema schemaOf(ConnectRecord<?> record, SchemaAndValue key, Schema row) {
    Schema own = formerKey == null ? row : formerKey.schemaOf(row, key.value());
    return isLoneStar
        ? own
        : plans.get(new Input(record, key, new SchemaAndValue(own, null))).rows.schema();
  }

  private Input withFormerKey(Input input) {
    return formerKey == null
        ? input
        : new Input(
            input.record,
            input.key,
            new SchemaAndValue(
                input.rowSchema, formerKey.moveInto(requireNonNull(input.row), input.key.value())));
  }

  private static void clear(Object row, String name) {
    if (row instanceof Struct struct && struct.schema().field(name).schema().isOptional()) {
      struct.put(name, null);
    } else if (row instanceof Map<?, ?> map) {
      map.entrySet().stream()
          .filter(entry -> name.equals(entry.getKey()))
          .forEach(entry -> entry.setValue(null));
    }
  }

  static RowBuilder builder(List<Item> items, Scope scope) {
    Type row = requireNonNull(scope.row);
    return row.kind() == Kind.STRUCT
        ? new StructBuilder(items, scope, StructShape.like(requireNonNull(row.schema())))
        : new MapBuilder(items, scope);
  }
}
