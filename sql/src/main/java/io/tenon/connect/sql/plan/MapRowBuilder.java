package io.tenon.connect.sql.plan;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.text.Names;
import io.tenon.connect.sql.analyzer.ColumnBinder;
import io.tenon.connect.sql.analyzer.ExpressionBinder;
import io.tenon.connect.sql.analyzer.OutputColumn;
import io.tenon.connect.sql.analyzer.PseudoColumn;
import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.Evaluator;
import io.tenon.connect.sql.eval.FieldAccess;
import io.tenon.connect.sql.tree.AllColumns;
import io.tenon.connect.sql.tree.ColumnReference;
import io.tenon.connect.sql.tree.FieldReference;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.type.TypeKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Builds rows as maps, whose keys may differ from record to record. */
final class MapRowBuilder implements RowBuilder {
  private final List<EntryWriter> parts = new ArrayList<>();

  /** Adds the entries of one select item to a row. */
  private interface EntryWriter {
    void add(Map<Object, @Nullable Object> row, EvaluationContext context, boolean nullOnError);
  }

  MapRowBuilder(List<OutputColumn> items, ExpressionBinder binder) {
    for (OutputColumn item : items) {
      parts.add(
          item.expression() instanceof AllColumns star
              ? expandStar(star, binder)
              : singleEntry(item, binder));
    }
  }

  @Override
  public @Nullable Schema schema() {
    return null;
  }

  @Override
  public Object build(EvaluationContext context, boolean nullOnError) {
    Map<Object, @Nullable Object> row = new LinkedHashMap<>();
    for (EntryWriter part : parts) {
      part.add(row, context, nullOnError);
    }
    return row;
  }

  private static EntryWriter expandStar(AllColumns star, ExpressionBinder binder) {
    NodeLocation location = star.location();
    BoundExpression whole =
        star.parent() == null ? binder.columnsOf(star).row(location) : binder.bind(star.parent());
    if (whole.kind() != TypeKind.ANY
        && whole.kind() != TypeKind.MAP
        && whole.kind() != TypeKind.STRUCT) {
      throw location.semanticError(whole.type().withArticle() + " has no fields");
    }
    Evaluator evaluator = whole.schemaless();
    return (row, context, nullOnError) -> {
      Object value = RowBuilder.evaluate(evaluator, context, nullOnError);
      if (value != null) {
        FieldAccess.asMap(value, location)
            .forEach((name, member) -> put(row, name, member, location));
      }
    };
  }

  private static EntryWriter singleEntry(OutputColumn item, ExpressionBinder binder) {
    Evaluator evaluator = binder.bindSelectItem(item.expression()).schemaless();
    String name = requireNonNull(item.name());
    Evaluator[] enclosingMaps = enclosingMaps(item, binder);
    return (row, context, nullOnError) -> {
      Object value = RowBuilder.evaluate(evaluator, context, nullOnError);
      String spelling = null;
      for (int i = 0; i < enclosingMaps.length && spelling == null; i++) {
        spelling =
            RowBuilder.evaluate(enclosingMaps[i], context, nullOnError) instanceof Map<?, ?> map
                ? Names.keyIn(map, name)
                : null;
      }
      put(row, spelling == null ? name : spelling, value, item.location());
    };
  }

  /**
   * Returns the maps that an item's value comes from. An item with no alias takes its spelling from
   * them.
   */
  private static Evaluator[] enclosingMaps(OutputColumn item, ExpressionBinder binder) {
    if (item.alias() == null
        && item.expression() instanceof ColumnReference column
        && PseudoColumn.of(column) == null) {
      ColumnBinder columns = binder.columnsOf(column);
      return new Evaluator[] {columns.uncheckedRow(), columns.key().schemaless()};
    } else if (item.alias() == null && item.expression() instanceof FieldReference member) {
      return new Evaluator[] {binder.bind(member.parent()).schemaless()};
    }
    return new Evaluator[0];
  }

  private static void put(
      Map<Object, @Nullable Object> row,
      Object name,
      @Nullable Object value,
      NodeLocation location) {
    int size = row.size();
    row.put(name, value);
    if (row.size() == size) {
      throw location.badRecord(OutputColumn.duplicateName(String.valueOf(name)));
    }
  }
}
