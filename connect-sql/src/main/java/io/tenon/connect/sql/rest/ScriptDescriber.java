package io.tenon.connect.sql.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.deployment.Deployer;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.physical.PlanDescription;
import io.tenon.connect.sql.streams.ApplicationProgress;
import io.tenon.connect.sql.streams.ApplicationProgress.Watermark;
import io.tenon.connect.sql.streams.LocalScripts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.health.ConnectorHealth;

/**
 * Describes a script's streams, tables and tasks. Lags and watermarks come from the brokers, so
 * they are there also when every task has failed.
 */
final class ScriptDescriber {
  private final Workers workers;
  private final Clock clock;

  ScriptDescriber(Workers workers, Clock clock) {
    this.workers = workers;
    this.clock = clock;
  }

  String describe(Request request) {
    if (request.scope() == RequestScope.WORKER) {
      return TaskReports.local(request.connector()).toString();
    }
    ConnectorHealth status = workers.statusOf(request);
    SqlOptions options = LocalScripts.optionsOf(request.connector()).orElse(null);
    if (options == null) {
      Map<String, String> config = workers.configOf(request);
      // Only a connector or a task that runs has the secrets of a config provider.
      if (config.values().stream().anyMatch(value -> value != null && value.contains("${"))) {
        List<String> candidates = new ArrayList<>(Workers.ofTasks(status));
        if (Workers.runs(status.connectorState())) {
          candidates.add(status.connectorState().workerId());
        }
        return workers.delegate(request, candidates.stream().distinct().toList(), "", null);
      }
      options = SqlOptions.of(config);
    }
    options = withColumns(options);
    LogicalPlan script = options.plan();
    TaskReports reports = new TaskReports(request, status, workers, clock);
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("name", request.connector())
        .put("state", status.connectorState().state())
        .putNull("problem");
    List<ApplicationProgress> progress = new ArrayList<>();
    try (TopicAdmin admin = new TopicAdmin(options.client())) {
      new Deployer(options, admin, clock)
          .applications(script)
          .forEach(application -> progress.add(ApplicationProgress.ofAll(application, admin)));
    } catch (ConnectException | OptionException e) {
      json.put("problem", e.getMessage());
    }
    json.put("dead_letter_topic", options.deadLetterTopic());
    json.put("late_topic", script.hasLateRecords() ? options.lateTopic() : null);
    json.set("tasks", reports.tasks());
    ArrayNode relations = json.putArray("relations");
    for (TopicRelation relation : script.relations()) {
      ObjectNode entry = declaration(relation);
      addProgress(entry, relation, progress);
      addStatements(entry, relation, script, progress, reports);
      relations.add(entry);
    }
    return json.toString();
  }

  /** The options of a task that has run have their columns already. */
  private SqlOptions withColumns(SqlOptions options) {
    if (!options.inferred().isEmpty() || options.schemaRequests().isEmpty()) {
      return options;
    }
    try (TopicAdmin admin = new TopicAdmin(options.client())) {
      return requireNonNull(
          new Deployer(options, admin, clock).inferColumns(Deployer.Role.REVISER));
    } catch (ConnectException | OptionException e) {
      throw RequestException.unavailable(e.getMessage());
    }
  }

  private static ObjectNode declaration(TopicRelation relation) {
    ObjectNode entry =
        JsonNodeFactory.instance
            .objectNode()
            .put("name", relation.name())
            .put("kind", relation.isTable() ? "TABLE" : "STREAM")
            .put("topic", relation.topic().name())
            .put("key_format", relation.topic().keyFormat().name())
            .put("value_format", relation.topic().valueFormat().name());
    ArrayNode columns = entry.putArray("columns");
    for (TopicColumn column : relation.columns()) {
      columns.add(
          QueryAnswer.describe(column.name(), column.type())
              .put("key", column.part() == TopicColumn.RecordPart.KEY));
    }
    return entry;
  }

  /**
   * A result has the lag of the statements that write it, and a source that of its slowest reader.
   */
  private static void addProgress(
      ObjectNode entry, TopicRelation relation, List<ApplicationProgress> progress) {
    List<Long> ofWriters = new ArrayList<>();
    List<Long> ofReaders = new ArrayList<>();
    List<Watermark> watermarks = new ArrayList<>();
    for (ApplicationProgress application : progress) {
      for (PlanNode.SinkNode sink : writersOf(relation, application.plan().logical())) {
        ofWriters.add(application.lagOf(sink));
        application.watermarkOf(sink).ifPresent(watermarks::add);
      }
      application.plan().scans().stream()
          .filter(scan -> scan.relation().name().equals(relation.name()))
          .forEach(scan -> ofReaders.add(application.lagOf(scan)));
    }
    entry.put(
        "lag",
        (ofWriters.isEmpty()
                ? ofReaders.stream().max(Long::compare)
                : ofWriters.stream().reduce(Long::sum))
            .orElse(null));
    watermarks.stream()
        .min(Comparator.comparingLong(Watermark::time))
        .ifPresent(
            least ->
                entry
                    .put(
                        "watermark",
                        least.time() < 0 ? null : Instant.ofEpochMilli(least.time()).toString())
                    .put("watermark_partition", least.partition().toString()));
  }

  private static void addStatements(
      ObjectNode entry,
      TopicRelation relation,
      LogicalPlan script,
      List<ApplicationProgress> progress,
      TaskReports reports) {
    List<String> statements =
        writersOf(relation, script).stream().map(PlanNode.SinkNode::statement).toList();
    if (statements.isEmpty()) {
      return;
    }
    for (String counter : TaskReports.COUNTERS.keySet()) {
      entry.put(counter, statements.stream().mapToLong(each -> reports.sum(each, counter)).sum());
    }
    ArrayNode lines = entry.putArray("plan");
    List<PhysicalPlan> plans =
        progress.isEmpty()
            ? List.of(new PhysicalPlan(script))
            : progress.stream().map(ApplicationProgress::plan).toList();
    for (PhysicalPlan plan : plans) {
      writersOf(relation, plan.logical())
          .forEach(sink -> PlanDescription.of(sink.statement(), plan).forEach(lines::add));
    }
  }

  private static List<PlanNode.SinkNode> writersOf(TopicRelation relation, LogicalPlan plan) {
    return plan.sinks().stream()
        .filter(sink -> sink.relation().name().equals(relation.name()))
        .toList();
  }
}
