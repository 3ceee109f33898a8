package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.grammar.SqlParser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** A parsed SELECT. */
public final class SelectPlan {
  private static final String UNNAMED = "KSQL_COL_";
  private static final String WHOLE_KEY = "*";

  private final List<String> qualifiers = new ArrayList<>();
  private final List<OutputColumn> items = new ArrayList<>();
  private final boolean explodes;
  private final @Nullable ScalarExpression where;
  private final @Nullable ScalarExpression key;

  /** The columns that the new key takes as they are, where a star stands for the whole old key. */
  private final List<String> keptInKey = new ArrayList<>();

  private int unnamed;

  private SelectPlan(String source) {
    SqlParser.StatementContext tree = StatementParser.parse(source, SqlParser::statement);
    AstBuilder builder = new AstBuilder(source, qualifiers);
    Stream.of(tree.source, tree.alias)
        .filter(Objects::nonNull)
        .forEach(name -> qualifiers.add(builder.name(name.getStart())));
    if (tree.bareAlias != null) {
      qualifiers.add(builder.name(tree.bareAlias));
    }
    builder.mayExplode = true;
    tree.item().forEach(item -> items.add(item(item, builder)));
    explodes = builder.explodes;
    requireDistinct(items);
    Projection.builder(items, Scope.open());
    where =
        tree.where == null
            ? null
            : ScalarExpression.of(
                source, tree.where, qualifiers, DataType.BOOLEAN, ParameterType.BOOLEAN);
    key = tree.keys.isEmpty() ? null : key(tree, new AstBuilder(source, qualifiers));
  }

  /**
   * Throws {@link IllegalArgumentException}, with its position, for each mistake that shows with no
   * record at hand.
   */
  public static SelectPlan parse(String source) {
    return new SelectPlan(source);
  }

  /** The names that FROM gives to the record. */
  public List<String> qualifiers() {
    return List.copyOf(qualifiers);
  }

  public boolean explodes() {
    return explodes;
  }

  /** Null for a lone star under the same key, which leaves the value as it is. */
  public @Nullable Projection compileItems(String option, Temporals epochUnits) {
    boolean hasStar = items.stream().anyMatch(OutputColumn::isWholeRow);
    KeyColumnCopier keyCopier =
        key == null || !hasStar || keptInKey.contains(WHOLE_KEY)
            ? null
            : new KeyColumnCopier(this::isKept);
    return hasStar && items.size() == 1 && keyCopier == null
        ? null
        : new Projection(items, keyCopier, option, epochUnits);
  }

  public @Nullable ScalarExpression where() {
    return where;
  }

  /** What PARTITION BY gives: the value of its one expression, or a row of several. */
  public @Nullable ScalarExpression key() {
    return key;
  }

  private OutputColumn item(SqlParser.ItemContext tree, AstBuilder builder) {
    NodeLocation location = builder.location(tree);
    builder.columns.clear();
    Node node =
        tree.star == null
            ? builder.expression(tree.expression())
            : new AstBuilder.Star(location, null);
    boolean aliased = tree.alias != null || tree.bareAlias != null;
    if (node instanceof AstBuilder.Star) {
      if (aliased) {
        throw location.semanticError("a star takes no alias");
      }
      return new OutputColumn(location, node, null, List.of());
    }
    String fallback = aliased || OutputColumn.ownName(node) != null ? null : UNNAMED + unnamed++;
    return new OutputColumn(
        location,
        node,
        aliased ? builder.name(tree.getStop()) : fallback,
        List.copyOf(builder.columns));
  }

  private ScalarExpression key(SqlParser.StatementContext tree, AstBuilder builder) {
    if (tree.keys.size() == 1) {
      Node node = builder.expression(tree.keys.get(0));
      noteKept(node, builder);
      return new ScalarExpression(node, builder);
    }
    List<OutputColumn> parts = new ArrayList<>();
    for (SqlParser.ExpressionContext part : tree.keys) {
      Node node = builder.expression(part);
      noteKept(node, builder);
      parts.add(
          new OutputColumn(builder.location(part), node, aliasOf(part, node, tree), List.of()));
    }
    requireDistinct(parts);
    return new ScalarExpression(scope -> keyRow(parts, scope), builder);
  }

  /** A part of the key has the name that the same expression has among the items. */
  private @Nullable String aliasOf(
      SqlParser.ExpressionContext part, Node node, SqlParser.StatementContext tree) {
    List<Function<ParseTree, String>> spellings = List.of(ParseTree::getText, SelectPlan::folded);
    for (Function<ParseTree, String> spelling : spellings) {
      for (int i = 0; i < items.size(); i++) {
        SqlParser.ExpressionContext item = tree.item(i).expression();
        if (item != null && spelling.apply(item).equals(spelling.apply(part))) {
          return items.get(i).alias();
        }
      }
    }
    return OutputColumn.ownName(node) == null ? UNNAMED + unnamed++ : null;
  }

  /** An expression's tokens, in one letter case but for its texts, in which case counts. */
  private static String folded(ParseTree tree) {
    if (tree instanceof TerminalNode token) {
      boolean isText = token.getSymbol().getType() == SqlParser.TEXT;
      return isText ? token.getText() : token.getText().toUpperCase(Locale.ROOT);
    }
    return IntStream.range(0, tree.getChildCount())
        .mapToObj(i -> folded(tree.getChild(i)))
        .collect(Collectors.joining(" "));
  }

  private void noteKept(Node part, AstBuilder builder) {
    if (part instanceof Node.ColumnRef column) {
      keptInKey.add(column.name());
    } else if (part instanceof Node.Member member && isRowKey(member.parent())) {
      keptInKey.add(member.name());
    } else if (isRowKey(part)) {
      keptInKey.add(WHOLE_KEY);
    }
    builder.structs.getOrDefault(part, List.of()).forEach(member -> noteKept(member, builder));
  }

  private static boolean isRowKey(Node node) {
    return node instanceof Node.Pseudo pseudo && pseudo.name().equalsIgnoreCase("ROWKEY");
  }

  /** Whether the new key or another item than the star has this column of the old key. */
  private boolean isKept(String column) {
    return keptInKey.stream().anyMatch(column::equalsIgnoreCase)
        || items.stream().map(OutputColumn::name).anyMatch(column::equalsIgnoreCase);
  }

  private static BoundExpression keyRow(List<OutputColumn> parts, Scope scope) {
    // Binding each as an operand refuses a star, and the marker of an unchanged value.
    List<BoundExpression> bound = parts.stream().map(part -> part.node().bind(scope)).toList();
    RowBuilder rows =
        bound.stream().allMatch(part -> part.type().schema() != null)
            ? new StructRowBuilder(parts, scope, SchemaBuilder.struct().optional())
            : new MapRowBuilder(parts, scope);
    return BoundExpression.passThrough(
        DataType.of(rows.schema()),
        context -> {
          bound.forEach(part -> part.evaluator().evaluate(context));
          return rows.build(context, false);
        });
  }

  private static void requireDistinct(List<OutputColumn> items) {
    Set<String> names = new HashSet<>();
    for (OutputColumn item : items) {
      String name = item.name();
      if (name != null && !names.add(name)) {
        throw item.location().semanticError(RowBuilder.duplicateField(name));
      }
    }
  }
}
