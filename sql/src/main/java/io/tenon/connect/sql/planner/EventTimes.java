package io.tenon.connect.sql.planner;

import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.sql.analyzer.ExpressionBinder;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.script.WithProperty;
import io.tenon.connect.sql.topic.WithClause;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.FunctionCall;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.InputReference;
import io.tenon.connect.sql.tree.Literal;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;

/** Plans the properties TIMESTAMP and TIMESTAMP_FORMAT. */
final class EventTimes {
  private EventTimes() {}

  /**
   * Returns the input with ROWTIME taken from the column that the clause names, if it names one.
   */
  static PlanNode assign(PlanNode input, WithClause with, String owner) {
    String name = with.text("TIMESTAMP");
    WithProperty pattern = with.get("TIMESTAMP_FORMAT");
    NodeLocation location = with.locationOf(name == null ? "TIMESTAMP_FORMAT" : "TIMESTAMP");
    if (name == null) {
      if (pattern != null) {
        throw location.semanticError("it needs TIMESTAMP, which names the column to parse");
      }
      return input;
    }
    InputReference column =
        new NameResolver(input.fields())
            .column(new Identifier(location, QuotedText.unquote(name), false), location);
    TypeKind kind = DataType.of(column.type()).kind();
    if (kind != TypeKind.BIGINT && kind != TypeKind.TIMESTAMP && kind != TypeKind.STRING) {
      throw location.semanticError(
          "the column is "
              + kind.withArticle()
              + ", and a time is a BIGINT, a TIMESTAMP or a STRING");
    } else if (pattern != null && kind != TypeKind.STRING) {
      throw pattern
          .location()
          .semanticError("it is for a STRING, and " + column.name() + " is " + kind.withArticle());
    }
    Expression time =
        pattern == null
            ? column
            : new FunctionCall(
                pattern.location(),
                "PARSE_TIMESTAMP",
                column,
                new Literal(pattern.location(), Literal.LiteralKind.STRING, pattern.value()));
    Expression millis =
        kind == TypeKind.BIGINT ? column : new FunctionCall(location, "UNIX_TIMESTAMP", time);
    new ExpressionBinder().bind(millis);
    return new PlanNode.EventTimeNode(input, millis, PlannedStatement.stateName(owner, "time"));
  }
}
