package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.grammar.SqlParser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** A parsed SELECT. */
public final class Statement {
  private static final String UNNAMED = "KSQL_COL_";

  private final List<String> qualifiers = new ArrayList<>();
  private final List<Item> items = new ArrayList<>();
  private final boolean explodes;
  private final @Nullable Formula where;
  private final @Nullable Formula key;
  private int unnamed;

  private Statement(String source) {
    SqlParser.StatementContext tree = Syntax.parse(source, SqlParser::statement);
    TreeBuilder builder = new TreeBuilder(source, qualifiers);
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
            : Formula.of(source, tree.where, qualifiers, Type.BOOLEAN, Parameter.BOOLEAN);
    key = tree.keys.isEmpty() ? null : key(tree, new TreeBuilder(source, qualifiers));
  }

  /**
   * Throws {@link IllegalArgumentException}, with its position, for each mistake that shows with no
   * record at hand.
   */
  public static Statement parse(String source) {
    return new Statement(source);
  }

  /** The names that FROM gives to the record. */
  public List<String> qualifiers() {
    return List.copyOf(qualifiers);
  }

  public boolean explodes() {
    return explodes;
  }

  /** Null for a lone star, which leaves the value as it is. */
  public @Nullable Projection compileItems(String option, Temporals bareNumbers) {
    boolean whole =
        items.size() == 1
            && items.get(0).node() instanceof TreeBuilder.Star star
            && star.parent() == null;
    return whole ? null : new Projection(items, option, bareNumbers);
  }

  public @Nullable Formula where() {
    return where;
  }

  /** What PARTITION BY gives: the value of its one expression, or a row of several. */
  public @Nullable Formula key() {
    return key;
  }

  private Item item(SqlParser.ItemContext tree, TreeBuilder builder) {
    Place place = builder.place(tree);
    Node node =
        tree.star == null
            ? builder.expression(tree.expression())
            : new TreeBuilder.Star(place, null);
    boolean aliased = tree.alias != null || tree.bareAlias != null;
    if (node instanceof TreeBuilder.Star) {
      if (aliased) {
        throw place.mistake("a star takes no alias");
      }
      return new Item(place, node, null);
    }
    String fallback = aliased || Item.ownName(node) != null ? null : UNNAMED + unnamed++;
    return new Item(place, node, aliased ? builder.name(tree.getStop()) : fallback);
  }

  private Formula key(SqlParser.StatementContext tree, TreeBuilder builder) {
    if (tree.keys.size() == 1) {
      return new Formula(builder.expression(tree.keys.get(0)), builder);
    }
    List<Item> parts = new ArrayList<>();
    for (SqlParser.ExpressionContext part : tree.keys) {
      Node node = builder.expression(part);
      parts.add(new Item(builder.place(part), node, aliasOf(part, node, tree)));
    }
    requireDistinct(parts);
    return new Formula(scope -> keyRow(parts, scope), builder);
  }

  /** A part of the key has the name that the same expression has among the items. */
  private @Nullable String aliasOf(
      SqlParser.ExpressionContext part, Node node, SqlParser.StatementContext tree) {
    for (int i = 0; i < items.size(); i++) {
      SqlParser.ExpressionContext item = tree.item(i).expression();
      if (item != null && item.getText().equalsIgnoreCase(part.getText())) {
        return items.get(i).alias();
      }
    }
    return Item.ownName(node) == null ? UNNAMED + unnamed++ : null;
  }

  private static Expression keyRow(List<Item> parts, Scope scope) {
    // Binding each as an operand refuses a star, and the marker of an unchanged value.
    List<Expression> bound = parts.stream().map(part -> part.node().bind(scope)).toList();
    RowBuilder rows =
        bound.stream().allMatch(part -> part.type().schema() != null)
            ? new StructBuilder(parts, scope, SchemaBuilder.struct().optional())
            : new MapBuilder(parts, scope);
    return Expression.verbatim(
        Type.of(rows.schema()),
        input -> {
          bound.forEach(part -> part.code().evaluate(input));
          return rows.build(input, false);
        });
  }

  private static void requireDistinct(List<Item> items) {
    Set<String> names = new HashSet<>();
    for (Item item : items) {
      String name = item.name();
      if (name != null && !names.add(name)) {
        throw item.place().mistake(RowBuilder.clash(name));
      }
    }
  }
}
