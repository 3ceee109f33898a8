package io.tenon.connect.sql.parser;

import io.tenon.connect.sql.script.ColumnDefinition;
import io.tenon.connect.sql.script.ColumnDefinition.Constraint;
import io.tenon.connect.sql.script.FromItem;
import io.tenon.connect.sql.script.ScriptQuery;
import io.tenon.connect.sql.script.ScriptStatement;
import io.tenon.connect.sql.script.ScriptStatement.OnExisting;
import io.tenon.connect.sql.script.ScriptStatement.RelationKind;
import io.tenon.connect.sql.script.WithProperty;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.Identifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Turns ANTLR's parse tree of a script into statements. {@link AstBuilder} builds their parts. */
final class ScriptBuilder {
  private final AstBuilder parts;

  ScriptBuilder(AstBuilder parts) {
    this.parts = parts;
  }

  List<ScriptStatement> statements(SqlParser.ScriptContext tree) {
    List<ScriptStatement> statements = new ArrayList<>();
    for (SqlParser.ScriptStatementContext statement : tree.scriptStatement()) {
      if (statement.createRelation() != null) {
        statements.add(create(statement.createRelation()));
      } else if (statement.insert() != null) {
        statements.add(insert(statement.insert()));
      } else if (statement.setting() != null) {
        checkSetting(statement.setting());
      }
    }
    return statements;
  }

  private ScriptStatement create(SqlParser.CreateRelationContext tree) {
    if (tree.REPLACE() != null && tree.EXISTS() != null) {
      throw new ParsingException(
          parts.location(tree.name()), "write either OR REPLACE or IF NOT EXISTS");
    }
    return new ScriptStatement.CreateRelation(
        parts.identifier(tree.name().getStart()),
        RelationKind.valueOf(tree.kind.getText().toUpperCase(Locale.ROOT)),
        tree.REPLACE() != null
            ? OnExisting.REPLACE
            : tree.EXISTS() != null ? OnExisting.KEEP : OnExisting.FAIL,
        tree.SOURCE() != null,
        tree.columnDefinition().stream().map(this::column).toList(),
        properties(tree.properties()),
        tree.query() == null ? null : query(tree.query()));
  }

  private ScriptStatement insert(SqlParser.InsertContext tree) {
    Identifier target = parts.identifier(tree.target.getStart());
    if (tree.query() != null) {
      return new ScriptStatement.InsertQuery(
          target, properties(tree.properties()), query(tree.query()));
    }
    return new ScriptStatement.InsertValues(
        target,
        tree.columns.stream().map(name -> parts.identifier(name.getStart())).toList(),
        tree.expressions().stream().map(parts::expressions).toList());
  }

  /** Many scripts for ksqlDB start by asking for what is the default here. */
  private void checkSetting(SqlParser.SettingContext tree) {
    String name = parts.text(tree.TEXT(0).getSymbol()).toLowerCase(Locale.ROOT);
    if (!name.endsWith("auto.offset.reset")) {
      throw new ParsingException(
          parts.location(tree), "a script has no settings; use the connector's options");
    } else if (!parts.text(tree.TEXT(1).getSymbol()).strip().equalsIgnoreCase("earliest")) {
      throw new ParsingException(
          parts.location(tree), "give each source WITH (START_FROM='latest') instead");
    }
  }

  private ColumnDefinition column(SqlParser.ColumnDefinitionContext tree) {
    Constraint constraint = Constraint.NONE;
    if (tree.KEY() != null) {
      constraint = tree.PRIMARY() == null ? Constraint.KEY : Constraint.PRIMARY_KEY;
    } else if (tree.HEADERS() != null || tree.HEADER() != null) {
      constraint = tree.HEADER() == null ? Constraint.HEADERS : Constraint.HEADER;
    }
    return new ColumnDefinition(
        parts.identifier(tree.anyName().getStart()),
        tree.type().schema,
        constraint,
        tree.TEXT() == null ? null : parts.text(tree.TEXT().getSymbol()));
  }

  private List<WithProperty> properties(SqlParser.@Nullable PropertiesContext tree) {
    return tree == null ? List.of() : tree.property().stream().map(this::property).toList();
  }

  private WithProperty property(SqlParser.PropertyContext tree) {
    return new WithProperty(
        parts.location(tree),
        parts.text(tree.getStart()).toUpperCase(Locale.ROOT),
        (tree.minus == null ? "" : "-") + parts.text(tree.getStop()));
  }

  private ScriptQuery query(SqlParser.QueryContext tree) {
    return new ScriptQuery(
        parts.location(tree),
        tree.item().stream().map(parts::item).toList(),
        from(tree.fromItem()),
        parts.optional(tree.where),
        tree.GROUP() == null ? null : keys(tree.groupKeys),
        keys(tree.partitionKeys),
        parts.optional(tree.having));
  }

  private List<Expression> keys(SqlParser.@Nullable KeyListContext tree) {
    return tree == null ? List.of() : tree.expression().stream().map(parts::expression).toList();
  }

  private FromItem from(SqlParser.FromItemContext tree) {
    Identifier alias = parts.alias(tree.alias());
    return tree.query() == null
        ? new FromItem.NamedRelation(parts.identifier(tree.name().getStart()), alias)
        : new FromItem.Subquery(query(tree.query()), alias);
  }
}
