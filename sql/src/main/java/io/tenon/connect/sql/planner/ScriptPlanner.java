package io.tenon.connect.sql.planner;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.PlanNode.ScanNode;
import io.tenon.connect.sql.logical.PlanNode.SinkNode;
import io.tenon.connect.sql.logical.PlanNode.StatementNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.ScriptPart;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.script.FromItem;
import io.tenon.connect.sql.script.ScriptQuery;
import io.tenon.connect.sql.script.ScriptStatement;
import io.tenon.connect.sql.script.ScriptStatement.CreateRelation;
import io.tenon.connect.sql.script.ScriptStatement.InsertQuery;
import io.tenon.connect.sql.script.ScriptStatement.InsertValues;
import io.tenon.connect.sql.script.ScriptStatement.RelationKind;
import io.tenon.connect.sql.topic.SourceInference;
import io.tenon.connect.sql.topic.WithClause;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.NodeLocation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a script, one statement after another. A statement takes an earlier result directly from
 * the step that computes it.
 */
public final class ScriptPlanner {
  private final ScriptStatements statements;

  /** Null if the whole script is planned. */
  private final @Nullable ScriptPart part;

  private final Map<String, Definition> catalog = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<TopicRelation> declared = new ArrayList<>();
  private final List<SinkNode> sinks = new ArrayList<>();
  private final List<LogicalPlan.InsertedRow> insertedRows = new ArrayList<>();

  /** The rows of each stream that a query inserts into, by the stream's name. */
  private final Map<String, InsertedStream> insertedStreams = new HashMap<>();

  /** The properties say how a source's rows get their time. A result has none for that. */
  private record InsertedStream(PlanNode.UnionNode union, @Nullable WithClause source) {}

  /**
   * What a name stands for.
   *
   * @param topic null for a view
   * @param reader plans the reading of it, by the given statement
   */
  private record Definition(
      CreateRelation statement,
      @Nullable TopicRelation topic,
      Function<PlannedStatement, PlannedRelation> reader) {}

  private ScriptPlanner(List<ScriptStatement> script, @Nullable ScriptPart part) {
    statements = new ScriptStatements(script);
    this.part = part;
  }

  /** Returns the statements that take effect, with all the columns of their sources. */
  public static List<ScriptStatement> complete(
      List<ScriptStatement> script, SourceInference inference) {
    return new ScriptStatements(script).all().stream().map(inference::complete).toList();
  }

  /** Returns the names that the sinks of a script's plan will have. It needs no columns. */
  public static List<String> queryNames(List<ScriptStatement> script) {
    return new ScriptStatements(script).queryNames();
  }

  public static LogicalPlan plan(List<ScriptStatement> script) {
    return plan(script, null);
  }

  /** Plans only a part of a script, or all of it if that is null. */
  public static LogicalPlan plan(List<ScriptStatement> script, @Nullable ScriptPart part) {
    ScriptPlanner planner = new ScriptPlanner(script, part);
    planner.statements.all().forEach(planner::add);
    LogicalPlan plan =
        new LogicalPlan(
            List.copyOf(planner.declared),
            planner.sinks.stream().filter(sink -> planner.isWritten(sink.statement())).toList(),
            planner.sinks.stream().filter(sink -> !planner.isWritten(sink.statement())).toList(),
            List.copyOf(planner.insertedRows));
    TopicFlowCheck.run(plan);
    Windows.requireSourceTimes(plan);
    return plan;
  }

  private void add(ScriptStatement statement) {
    if (statement instanceof CreateRelation create) {
      catalog.put(create.name().value(), define(create));
    } else if (statement instanceof InsertQuery insert) {
      if (isComputed(insert)) {
        addInsert(insert);
      }
    } else if (statement instanceof ScriptStatement.BareQuery bare) {
      PlannedRelation rows = planQuery(bare.query(), PlannedStatement.of(bare), true);
      addSink(new SinkNode(rows.node(), bare.name().value(), TopicRelations.shown(bare, rows)));
    } else {
      insertedRows.addAll(InsertPlanner.rows((InsertValues) statement, insertTarget(statement)));
    }
  }

  private Definition define(CreateRelation create) {
    ScriptQuery query = create.query();
    NodeLocation location = create.name().location();
    if (query != null && (!create.columns().isEmpty() || create.isReadOnly())) {
      throw location.semanticError(
          "a query gives it its columns and its rows; leave out "
              + (create.isReadOnly() ? "SOURCE" : "the list of columns"));
    } else if (create.kind() == RelationKind.VIEW) {
      if (query == null || !create.properties().isEmpty()) {
        throw location.semanticError("a view has no topic; write CREATE VIEW name AS SELECT");
      }
      // A view is planned again in each statement that reads it. This plan only shows its mistakes.
      planQuery(query, new PlannedStatement(create.name().value(), null), false);
      return new Definition(create, null, reader -> planQuery(query, reader, false));
    }
    return query == null ? defineSource(create) : defineResult(create, query);
  }

  private Definition defineSource(CreateRelation create) {
    WithClause with = WithClause.ofSource(create.name(), create.properties());
    TopicRelation relation = TopicRelations.declared(create, with);
    declared.add(relation);
    if (relation.isTable() || !takesQueries(relation)) {
      return new Definition(create, relation, scanner(relation, with));
    }
    return union(
        create,
        relation,
        with,
        List.of(EventTimes.assign(scanOfOthers(relation), with, relation.name())));
  }

  private Definition defineResult(CreateRelation create, ScriptQuery query) {
    WithClause with = WithClause.ofResult(create.name(), create.properties());
    PlannedStatement statement = new PlannedStatement(create.name().value(), with.ttl());
    PlannedRelation rows = planQuery(query, statement, true);
    requireWritable(create, rows);
    if (statement.hasUnusedTtl()) {
      throw with.locationOf("STATE_TTL")
          .semanticError(
              query.window() != null
                  ? "the window's RETENTION bounds its state"
                  : rows.node().isTable()
                      ? "its state follows the table that it reads; put STATE_TTL on the statement"
                          + " that computes that table"
                      : "the statement keeps no state that time does not bound; RETENTION_MS limits"
                          + " its topic");
    }
    TopicRelation relation = TopicRelations.result(create, with, rows);
    PlanNode.ProjectNode columns = reordered(rows, relation);
    PlanNode node = EventTimes.assign(columns, with, relation.name());
    if (!isComputed(create)) {
      return defineOutsidePart(create, relation);
    }
    addSink(new SinkNode(node, statement.name(), relation));
    if (!relation.isTable()
        && statements
            .insertsInto(relation)
            .anyMatch(each -> each instanceof InsertValues || !isComputed(each))) {
      return union(create, relation, null, List.of(node, scanOfOthers(relation)));
    } else if (!relation.isTable() && takesQueries(relation)) {
      return union(create, relation, null, List.of(node));
    }
    WindowExpiry expiry =
        rows.expiry() == null || with.get("TIMESTAMP") != null
            ? null
            : rows.expiry().reordered(rows.keysFirst());
    return new Definition(
        create,
        relation,
        reader ->
            read(node, relation, reader, rows.isUnrepeatable()).withWindows(rows.window(), expiry));
  }

  /** Defines a result that is read from the topic to which another part of the script writes it. */
  private Definition defineOutsidePart(CreateRelation create, TopicRelation relation) {
    if (takesQueries(relation)) {
      return union(create, relation, null, List.of(scanOfOthers(relation)));
    }
    PlanNode scan =
        new ScanNode(relation, PlannedStatement.stateName(relation.name(), "rows"), null, false);
    return new Definition(create, relation, reader -> read(scan, relation, reader, false));
  }

  private boolean isComputed(ScriptStatement query) {
    String name = statements.nameOf(query);
    return isWritten(name) || requireNonNull(part).recomputed().contains(ScriptPart.nameOf(name));
  }

  private boolean isWritten(String statement) {
    return part == null || part.statements().contains(ScriptPart.nameOf(statement));
  }

  /** Returns whether a query of the part that is being planned inserts into the stream. */
  private boolean takesQueries(TopicRelation relation) {
    return statements
        .insertsInto(relation)
        .anyMatch(each -> each instanceof InsertQuery && isComputed(each));
  }

  /** Defines a stream to which later statements add their rows. */
  private Definition union(
      CreateRelation create,
      TopicRelation relation,
      @Nullable WithClause source,
      List<PlanNode> first) {
    PlanNode.UnionNode union = new PlanNode.UnionNode(new ArrayList<>(first), relation.fields());
    insertedStreams.put(relation.name(), new InsertedStream(union, source));
    return new Definition(create, relation, reader -> read(union, relation, reader, false));
  }

  private static ScanNode scanOfOthers(TopicRelation relation) {
    return new ScanNode(relation, PlannedStatement.stateName(relation.name(), "rows"), null, true);
  }

  private void addInsert(InsertQuery insert) {
    TopicRelation target = insertTarget(insert);
    NodeLocation location = insert.name().location();
    PlannedStatement statement = new PlannedStatement(statements.nameOf(insert), null);
    PlanNode rows = planQuery(insert.query(), statement, true).node();
    if (target.isTable() || rows.isTable()) {
      throw location.semanticError(
          "INSERT INTO with a query adds a stream's rows to a stream; make a table with CREATE"
              + " TABLE name AS");
    }
    InsertedStream stream = requireNonNull(insertedStreams.get(target.name()));
    TopicFlowCheck.requireNoLoop(rows, stream.union, target);
    PlanNode fitted = InsertPlanner.fit(rows, target, location);
    addSink(new SinkNode(fitted, statement.name(), target));
    stream
        .union
        .inputs()
        .add(
            stream.source == null
                ? fitted
                : EventTimes.assign(fitted, stream.source, statement.name()));
  }

  private void addSink(SinkNode sink) {
    if (sinks.stream().anyMatch(each -> each.statement().equalsIgnoreCase(sink.statement()))) {
      throw sink.relation()
          .location()
          .semanticError(
              "two statements have the name " + sink.statement() + "; change the QUERY_ID");
    }
    sinks.add(sink);
  }

  private TopicRelation insertTarget(ScriptStatement insert) {
    Definition target = find(insert.name());
    NodeLocation location = insert.name().location();
    if (target.topic == null) {
      throw location.semanticError("a view has no topic to insert into; make it a stream");
    } else if (target.statement.isReadOnly()) {
      throw location.semanticError("it is read-only; create it without SOURCE");
    } else if (target.topic.topic().window() != null) {
      throw location.semanticError("its keys have windows, which only a WINDOW clause makes");
    } else if (target.topic.isTable() && target.statement.query() != null) {
      throw location.semanticError(
          "its query decides its rows; insert into the source of that query");
    }
    return target.topic;
  }

  private PlannedRelation planQuery(
      ScriptQuery query, PlannedStatement statement, boolean isWritten) {
    QueryInput input = JoinPlanner.plan(query, statement, item -> planItem(item, statement));
    return QueryPlanner.plan(query, input, statement, isWritten);
  }

  private PlannedRelation planItem(FromItem item, PlannedStatement statement) {
    PlannedRelation rows =
        item instanceof FromItem.Subquery subquery
            ? planQuery(subquery.query(), statement, false)
            : find(((FromItem.NamedRelation) item).name()).reader.apply(statement);
    if (rows.isUnrepeatable()) {
      throw item.location()
          .semanticError(
              "it reads a table with a column from the clock or a random value, such as"
                  + " UNIX_TIMESTAMP() or UUID(), whose rows cannot be retracted; use ROWTIME"
                  + " there, or compute that column in the last statement");
    }
    return rows;
  }

  private Definition find(Identifier name) {
    Definition definition = catalog.get(name.value());
    if (definition == null) {
      String suggestion = Spelling.suggestion(name.value(), catalog.keySet());
      throw name.location()
          .semanticError(
              statements.creates(name)
                  ? "it is not created yet; move its CREATE statement before this one"
                  : "there is no such stream, table or view"
                      + (suggestion.isEmpty()
                          ? "; declare it first with CREATE STREAM or CREATE TABLE"
                          : suggestion));
    }
    return definition;
  }

  /** Statements share one scan of a relation, except that one with a TTL stores its own rows. */
  private static Function<PlannedStatement, PlannedRelation> scanner(
      TopicRelation relation, WithClause with) {
    BiFunction<String, @Nullable Duration, PlanNode> scan =
        (owner, ttl) ->
            EventTimes.assign(
                new ScanNode(relation, PlannedStatement.stateName(owner, "rows"), ttl, false),
                with,
                ttl == null ? owner : owner + "_rows");
    PlanNode shared = scan.apply(relation.name(), null);
    return statement -> {
      Duration ttl = relation.isTable() ? statement.takeTtl() : null;
      return read(
          ttl == null ? shared : scan.apply(statement.name(), ttl), relation, statement, false);
    };
  }

  private static PlannedRelation read(
      PlanNode node, TopicRelation relation, PlannedStatement statement, boolean isUnrepeatable) {
    return new PlannedRelation(
        new StatementNode(node, statement.name()),
        IntStream.of(relation.indexesOf(TopicColumn.RecordPart.KEY)).boxed().toList(),
        relation.topic(),
        null,
        isUnrepeatable,
        relation.topic().window(),
        null);
  }

  /** Puts the columns of the query's last projection in the order of the relation's. */
  private static PlanNode.ProjectNode reordered(PlannedRelation query, TopicRelation relation) {
    PlanNode.ProjectNode last = (PlanNode.ProjectNode) query.node();
    return new PlanNode.ProjectNode(
        last.input(),
        query.keysFirst().stream().map(i -> last.columns().get(i - RowField.FIRST_COLUMN)).toList(),
        relation.fields());
  }

  private static void requireWritable(CreateRelation create, PlannedRelation rows) {
    PlannedRelation.MissingKey missing = rows.missingKey();
    if (rows.node().isTable() != (create.kind() == RelationKind.TABLE)) {
      throw create
          .name()
          .location()
          .semanticError(
              rows.node().isTable()
                  ? "its query aggregates or reads a table, so its result is a table; write CREATE"
                      + " TABLE"
                  : "its query gives a stream; write CREATE STREAM, or add GROUP BY");
    } else if (missing != null) {
      throw missing
          .query()
          .semanticError(
              "the key "
                  + missing.key()
                  + " is not selected; add it to the items"
                  + (rows.node().isTable() ? "" : ", or drop the key with PARTITION BY NULL"));
    }
  }
}
