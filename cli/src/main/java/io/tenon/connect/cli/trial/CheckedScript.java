package io.tenon.connect.cli.trial;

import io.tenon.connect.cli.text.CommandException;
import io.tenon.connect.cli.text.TextFile;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.config.UnsupportedSqlOptions;
import io.tenon.connect.sql.format.FormatCheck;
import io.tenon.connect.sql.format.RegisteredTypes;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.parser.ParsingException;
import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.parser.TrialText;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.planner.ScriptPlanner;
import io.tenon.connect.sql.script.ScriptStatement;
import io.tenon.connect.sql.topic.SchemaRequest;
import io.tenon.connect.sql.topic.SourceInference;
import io.tenon.connect.sql.tree.SemanticException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A script that has passed the checks of its submission that need no server.
 *
 * @param plan the plan with the script's own formats
 * @param limits the LIMIT of each of the {@link #bareQueries}
 */
public record CheckedScript(
    TextFile file,
    SqlOptions options,
    List<ScriptStatement> statements,
    PhysicalPlan plan,
    List<Long> limits) {

  /** No connection is opened to these. They stand for options that a trial does without. */
  private static final String NO_BROKERS = "brokers.invalid:9092";

  private static final String NO_REGISTRY = "http://registry.invalid";

  /**
   * Checks a script and the connector's other options.
   *
   * @param connects whether real topics will be read. If not, the options for that are left out,
   *     since they may name files and classes that only a worker has
   * @param asksRegistry whether the registry may be asked for the columns of a source
   */
  public static CheckedScript of(
      TextFile file, Map<String, String> given, boolean connects, boolean asksRegistry) {
    if (file.text().isBlank()) {
      throw file.mistake("the script is empty");
    }
    Map<String, String> config = new HashMap<>(given);
    config.put(SqlOptions.SQL, file.text());
    if (!asksRegistry) {
      config
          .keySet()
          .removeIf(name -> name.matches("(schema\\.registry|basic\\.auth|bearer\\.auth)\\..*"));
    }
    if (!connects) {
      config.keySet().removeIf(name -> name.startsWith(SqlOptions.CLIENT_PREFIX));
      config.put(SqlOptions.SERVERS, NO_BROKERS);
    }
    validate(config);
    config.put("errors.tolerance", "all");
    config.put(SqlOptions.DEAD_LETTERS, RecordReport.BAD_TOPIC);
    config.put(SqlOptions.LATE_TOPIC, RecordReport.LATE_TOPIC);
    config.put("idle.windows", "close");
    config.remove("idle.timeout.ms");
    config.putIfAbsent("retry.timeout.ms", "5000");
    SqlOptions options = SqlOptions.of(config);
    config.putIfAbsent(RegistryOptions.URL, NO_REGISTRY);
    try {
      TrialText text = TrialText.of(file.text());
      List<ScriptStatement> statements =
          ScriptPlanner.complete(
              StatementParser.parseTrialScript(text.sql(), options.upperCase()),
              new SourceInference(request -> registered(request, options), options.upperCase()));
      PhysicalPlan plan = new PhysicalPlan(ScriptPlanner.plan(statements));
      FormatCheck.run(plan, SqlOptions.of(config));
      if (plan.logical().sinks().isEmpty() && plan.logical().insertedRows().isEmpty()) {
        throw file.mistake(
            "the script computes nothing; add a SELECT, or a CREATE STREAM or CREATE TABLE with AS"
                + " SELECT");
      }
      return new CheckedScript(file, options, statements, plan, text.limits());
    } catch (ParsingException | SemanticException | OptionException e) {
      throw file.mistake(String.valueOf(e.getMessage()));
    }
  }

  /** Returns the names of the script's SELECTs that create nothing. */
  public List<String> bareQueries() {
    return statements.stream()
        .filter(ScriptStatement.BareQuery.class::isInstance)
        .map(statement -> statement.name().value())
        .toList();
  }

  /** Returns how many rows of a result are shown. */
  long limitOf(String result) {
    int index = bareQueries().indexOf(result);
    return index < 0 ? TrialText.NO_LIMIT : limits.get(index);
  }

  /** Returns the streams and tables that the script writes, each once. */
  List<TopicRelation> written() {
    LogicalPlan logical = plan.logical();
    return Stream.concat(
            logical.sinks().stream().map(PlanNode.SinkNode::relation),
            logical.insertedRows().stream().map(LogicalPlan.InsertedRow::relation))
        .distinct()
        .toList();
  }

  boolean writes(String topic) {
    return written().stream().anyMatch(relation -> relation.topic().name().equals(topic));
  }

  private static String registered(SchemaRequest request, SqlOptions options) {
    if (options.registry().containsKey(RegistryOptions.URL)) {
      try {
        return RegisteredTypes.fetch(request, options);
      } catch (OutageException e) {
        throw CommandException.failure(String.valueOf(e.getMessage()));
      }
    } else if (request.isRequired()) {
      throw request
          .source()
          .location()
          .semanticError("it lists no " + request.side() + " columns; add --schema-registry-url");
    }
    return SchemaRequest.NO_SCHEMA;
  }

  private static void validate(Map<String, String> config) {
    List<String> problems =
        Validation.ofConnector(SqlOptions.definition(), config, UnsupportedSqlOptions.rules())
            .result()
            .configValues()
            .stream()
            .flatMap(value -> value.errorMessages().stream())
            .toList();
    if (!problems.isEmpty()) {
      throw CommandException.usage(String.join("\nerror: ", problems));
    }
  }
}
