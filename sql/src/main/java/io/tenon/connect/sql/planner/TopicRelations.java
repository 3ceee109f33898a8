package io.tenon.connect.sql.planner;

import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.sql.eval.DeclaredTypes;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicColumn.RecordPart;
import io.tenon.connect.sql.logical.TopicProperties;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.logical.WindowedKey;
import io.tenon.connect.sql.script.ColumnDefinition;
import io.tenon.connect.sql.script.ColumnDefinition.Constraint;
import io.tenon.connect.sql.script.ScriptStatement;
import io.tenon.connect.sql.script.WithProperty;
import io.tenon.connect.sql.topic.FormatClause;
import io.tenon.connect.sql.topic.WithClause;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Builds a stream or a table from its CREATE statement, and checks its columns against its formats.
 */
final class TopicRelations {
  private static final Schema ALL_HEADERS =
      TypeNotation.parse("ARRAY<STRUCT<KEY STRING, VALUE BYTES>>", false).schema();

  private TopicRelations() {}

  static TopicRelation declared(ScriptStatement.CreateRelation statement, WithClause with) {
    boolean isTable = statement.kind() == ScriptStatement.RelationKind.TABLE;
    NodeLocation location = statement.name().location();
    if (statement.columns().isEmpty()) {
      throw location.semanticError(
          "it needs a list of columns, or AS SELECT. Only a source in "
              + MessageFormat.names(format -> format.has(MessageFormat.Trait.REGISTRY))
              + " may leave its columns out");
    }
    requireDistinctNames(statement.columns().stream().map(ColumnDefinition::name).toList());
    List<TopicColumn> columns =
        statement.columns().stream().map(column -> column(column, isTable)).toList();
    if (isTable && columns.stream().noneMatch(column -> column.part() == RecordPart.KEY)) {
      throw location.semanticError(
          "a table needs a key; mark the column that is in its records' keys PRIMARY KEY");
    }
    if (with.window() != null
        && columns.stream().noneMatch(column -> column.part() == RecordPart.KEY)) {
      throw with.locationOf("WINDOW_TYPE")
          .semanticError("a window is part of a key; mark the key's column with KEY");
    }
    return of(statement, columns, with, null, with.window());
  }

  /** Returns the relation that holds a query's rows. */
  static TopicRelation result(
      ScriptStatement.CreateRelation statement, WithClause with, PlannedRelation query) {
    List<RowField> fields = query.node().fields();
    // A topic's key has its columns in the order of GROUP BY or PARTITION BY.
    List<TopicColumn> columns =
        query.keysFirst().stream()
            .map(
                i ->
                    new TopicColumn(
                        fields.get(i).name(),
                        fields.get(i).type(),
                        query.keys().contains(i) ? RecordPart.KEY : RecordPart.VALUE,
                        null))
            .toList();
    if (columns.size() == query.keys().size()) {
      throw statement
          .name()
          .location()
          .semanticError(
              "it selects only its key, and a record needs a value; add a column, such as AS_VALUE("
                  + columns.get(0).name()
                  + ") AS copy");
    }
    return of(statement, columns, with, query.origin(), query.window());
  }

  /** Returns the relation of a bare query, in JSON. Its value has exactly the query's items. */
  static TopicRelation shown(ScriptStatement.BareQuery statement, PlannedRelation query) {
    PlanNode rows = query.node();
    PlannedRelation.MissingKey missing = query.missingKey();
    if (rows.isTable() && missing != null) {
      throw missing
          .query()
          .semanticError("the key " + missing.key() + " is not selected; add it to the items");
    }
    List<TopicColumn> columns = new ArrayList<>();
    for (int i = RowField.FIRST_COLUMN; i < rows.fields().size(); i++) {
      RowField field = rows.fields().get(i);
      RecordPart part = query.keys().contains(i) ? RecordPart.KEY : RecordPart.VALUE;
      columns.add(new TopicColumn(field.name(), field.type(), part, null));
    }
    Identifier name = statement.name();
    WithProperty json = new WithProperty(name.location(), "FORMAT", "JSON");
    TopicProperties topic =
        WithClause.ofResult(name, List.of(json)).topic(null, true, query.window());
    return new TopicRelation(name.location(), name.value(), rows.isTable(), columns, topic);
  }

  /** Two names may differ only in letter case if both are quoted. */
  static void requireDistinctNames(List<Identifier> names) {
    Set<String> exact = new HashSet<>();
    Map<String, Identifier> byFolded = new HashMap<>();
    for (Identifier name : names) {
      String folded = name.toUpperCase().value();
      Identifier alike = byFolded.putIfAbsent(folded, name);
      if (RowField.METADATA.stream().anyMatch(field -> field.name().equals(folded))) {
        throw name.location()
            .semanticError(
                folded + " is a pseudo column; give this column another name" + " with AS");
      } else if (!exact.add(name.value())
          || (alike != null && !(alike.quoted() && name.quoted()))) {
        throw name.location()
            .semanticError(
                "there is a second column " + Names.quote(name.value()) + "; give it another name");
      }
    }
  }

  private static TopicColumn column(ColumnDefinition column, boolean isTable) {
    Constraint constraint = column.constraint();
    NodeLocation location = column.name().location();
    if (constraint == (isTable ? Constraint.KEY : Constraint.PRIMARY_KEY)) {
      throw location.semanticError(
          isTable
              ? "a table's key is marked PRIMARY KEY"
              : "a stream's key is marked KEY, without PRIMARY");
    } else if (constraint == Constraint.HEADER
        && !column.type().equals(Schema.OPTIONAL_BYTES_SCHEMA)) {
      throw location.semanticError(
          "a header's type is BYTES; read it as text with FROM_BYTES(column, 'utf8')");
    } else if (constraint == Constraint.HEADERS
        && !DeclaredTypes.notation(column.type())
            .equalsIgnoreCase(DeclaredTypes.notation(ALL_HEADERS))) {
      throw location.semanticError(
          "the type of the headers is ARRAY<STRUCT<key STRING, value BYTES>>");
    }
    RecordPart part =
        switch (constraint) {
          case KEY, PRIMARY_KEY -> RecordPart.KEY;
          case HEADER, HEADERS -> RecordPart.HEADERS;
          case NONE -> RecordPart.VALUE;
        };
    return new TopicColumn(column.name().value(), column.type(), part, column.header());
  }

  private static TopicRelation of(
      ScriptStatement.CreateRelation statement,
      List<TopicColumn> columns,
      WithClause with,
      @Nullable TopicProperties inherited,
      @Nullable WindowedKey window) {
    List<TopicColumn> keys =
        columns.stream().filter(column -> column.part() == RecordPart.KEY).toList();
    List<TopicColumn> values =
        columns.stream().filter(column -> column.part() == RecordPart.VALUE).toList();
    TopicProperties topic = with.topic(inherited, !keys.isEmpty(), window);
    boolean isTable = statement.kind() == ScriptStatement.RelationKind.TABLE;
    new FormatClause(with).check(topic, keys, values);
    if (isTable && window == null && topic.retentionMs() != null) {
      throw with.locationOf("RETENTION_MS")
          .semanticError(
              "a table's topic is compacted, and keeps each key's row; use STATE_TTL on a result to"
                  + " forget old keys");
    }
    return new TopicRelation(
        statement.name().location(), statement.name().value(), isTable, columns, topic);
  }
}
