package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.value.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Makes maps, whose keys may differ from record to record. */
final class MapBuilder implements RowBuilder {
  private final List<Part> parts = new ArrayList<>();

  /** Adds one item's entries. */
  private interface Part {
    void add(Map<Object, @Nullable Object> row, Input input, boolean forgiving);
  }

  MapBuilder(List<Item> items, Scope scope) {
    for (Item item : items) {
      parts.add(item.node() instanceof TreeBuilder.Star star ? all(star, scope) : one(item, scope));
    }
  }

  @Override
  public @Nullable Schema schema() {
    return null;
  }

  @Override
  public Object build(Input input, boolean forgiving) {
    Map<Object, @Nullable Object> row = new LinkedHashMap<>();
    for (Part part : parts) {
      part.add(row, input, forgiving);
    }
    return row;
  }

  private static Part all(TreeBuilder.Star star, Scope scope) {
    Place place = star.place();
    Expression whole =
        star.parent() == null ? Columns.row(scope, place) : star.parent().bind(scope);
    if (whole.kind() != Kind.ANY && whole.kind() != Kind.MAP && whole.kind() != Kind.STRUCT) {
      throw place.mistake(whole.type().withArticle() + " has no fields");
    }
    Evaluator code = whole.untyped();
    return (row, input, forgiving) -> {
      Object value = RowBuilder.evaluate(code, input, forgiving);
      if (value != null) {
        Members.asMap(value, place).forEach((name, member) -> put(row, name, member, place));
      }
    };
  }

  private static Part one(Item item, Scope scope) {
    Evaluator code = item.bind(scope).untyped();
    String name = requireNonNull(item.name());
    Evaluator[] holders = holders(item, scope);
    return (row, input, forgiving) -> {
      Object value = RowBuilder.evaluate(code, input, forgiving);
      String spelling = null;
      for (int i = 0; i < holders.length && spelling == null; i++) {
        spelling =
            RowBuilder.evaluate(holders[i], input, forgiving) instanceof Map<?, ?> map
                ? Names.keyIn(map, name)
                : null;
      }
      put(row, spelling == null ? name : spelling, value, item.place());
    };
  }

  /** The maps in which to find how the input spells an item's name. */
  private static Evaluator[] holders(Item item, Scope scope) {
    if (item.alias() == null && item.node() instanceof Node.ColumnRef) {
      return new Evaluator[] {input -> input.row, Columns.key(scope).untyped()};
    } else if (item.alias() == null && item.node() instanceof Node.Member member) {
      return new Evaluator[] {member.parent().bind(scope).untyped()};
    }
    return new Evaluator[0];
  }

  private static void put(
      Map<Object, @Nullable Object> row, Object name, @Nullable Object value, Place place) {
    int size = row.size();
    row.put(name, value);
    if (row.size() == size) {
      throw place.blame(RowBuilder.clash(String.valueOf(name)));
    }
  }
}
