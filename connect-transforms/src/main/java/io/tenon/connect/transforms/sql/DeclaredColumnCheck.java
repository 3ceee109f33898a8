package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.plugin.Spelling;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.stage.DeclaredColumns;
import io.tenon.connect.transforms.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks SQL that parses against the columns that are declared for its records, before there is any
 * record. Each method throws {@link OptionException}.
 */
public final class DeclaredColumnCheck {
  private final String option;
  private final String source;
  private final List<String> qualifiers;
  private final DeclaredColumns context;

  /** The qualifiers are those of {@link SelectPlan#qualifiers}. */
  public DeclaredColumnCheck(
      String option, String source, List<String> qualifiers, DeclaredColumns context) {
    this.option = option;
    this.source = source;
    this.qualifiers = qualifiers;
    this.context = context;
  }

  /** The source is one expression. */
  public void formula() {
    check(StatementParser.parse(source, SqlParser::formula).expression());
  }

  /** The source is a SELECT. Returns the columns of its result, or null if they are not known. */
  public @Nullable DeclaredColumns statement() {
    SqlParser.StatementContext tree = StatementParser.parse(source, SqlParser::statement);
    List<String> names = new ArrayList<>();
    boolean keepsRow = false;
    boolean known = tree.keys.isEmpty();
    for (SqlParser.ItemContext item : tree.item()) {
      Node node = item.star == null ? check(item.expression()) : null;
      String name = node == null ? null : nameOf(item, node);
      if (name != null) {
        names.add(name);
      } else if (node == null || (node instanceof AstBuilder.Star star && star.parent() == null)) {
        keepsRow = true;
      } else {
        known = false;
      }
    }
    if (tree.where != null) {
      check(tree.where);
    }
    tree.keys.forEach(this::check);
    // A result in the form of a change event is read by the row inside it.
    known &= !names.contains(Envelope.AFTER) && !names.contains(Envelope.BEFORE);
    return known ? (keepsRow ? context : context.withoutRow()).adding(names) : null;
  }

  private @Nullable String nameOf(SqlParser.ItemContext item, Node node) {
    return item.alias == null && item.bareAlias == null
        ? OutputColumn.ownName(node)
        : new AstBuilder(source, qualifiers).name(item.getStop());
  }

  /** Where the types of all its columns are declared, binding also checks fields and operands. */
  private Node check(SqlParser.ExpressionContext tree) {
    AstBuilder builder = new AstBuilder(source, qualifiers);
    builder.mayExplode = true;
    Node node = builder.expression(tree);
    builder.columns.forEach(this::require);
    Node bound = node instanceof AstBuilder.Star star ? star.parent() : node;
    if (bound != null && builder.columns.stream().allMatch(context::hasTyped)) {
      DataType key = context.keyNames().isEmpty() ? DataType.ANY : DataType.of(context.key());
      try {
        bound.bind(new Scope(key, DataType.of(context.row()), Scope.open().epochUnits));
      } catch (SemanticException e) {
        throw new OptionException(option, String.valueOf(e.getMessage()));
      }
    }
    return node;
  }

  /** A key of unknown columns may have any name, so only a near miss of the value's is refused. */
  private void require(String column) {
    if (context.has(column)) {
      return;
    }
    List<String> declared = new ArrayList<>(context.valueNames());
    declared.addAll(context.keyNames());
    OptionException absent = DeclaredColumns.absent(option, column, declared);
    if (context.key() != null) {
      throw absent;
    } else if (!Spelling.suggestion(column, declared).isEmpty()) {
      throw absent.withAdvice(" For a column of the key, write ROWKEY->" + column);
    }
  }
}
