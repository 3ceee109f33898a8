package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.physical.PlanText;
import io.tenon.connect.sql.tree.Literal;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/**
 * What a script's state was built by, as it is kept in the plan topic. It is a stored format.
 *
 * @param statements the {@link PlanText} of each statement, by its name in lower case
 * @param shuffles the number of partitions of each shuffle
 * @param tables the number of partitions of each topic whose rows are stored
 * @param firstEnds where each partition of each source ended at the first start
 * @param internalTopics the ID of each topic that a reset deletes
 * @param resultTables the ID of each result table's topic
 */
record StoredPlan(
    int version,
    Map<String, List<String>> statements,
    Map<String, Integer> shuffles,
    Map<String, Integer> tables,
    Map<String, List<Long>> firstEnds,
    Map<String, String> internalTopics,
    Map<String, String> resultTables) {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  static StoredPlan of(
      PhysicalPlan plan,
      Map<String, Integer> shuffles,
      Map<String, Integer> tables,
      Map<String, List<Long>> firstEnds,
      Map<String, String> internalTopics,
      Map<String, String> resultTables) {
    return new StoredPlan(
        VERSION, describe(plan), shuffles, tables, firstEnds, internalTopics, resultTables);
  }

  /** Returns the end of a message that says how to get past a plan that cannot go on. */
  static String cure(ApplicationNames names) {
    return ". Run the script under another connector's name. Or, to start again under this one,"
        + " stop the"
        + (" connector and reset its offsets, or if it has been deleted, delete the topic "
            + names.planTopic());
  }

  /** Chooses each shuffle's number of partitions. The function gives that of a source topic. */
  static Map<String, Integer> shufflesOf(PhysicalPlan plan, ToIntFunction<String> partitions) {
    Map<String, Integer> shuffles = new TreeMap<>();
    for (PlanNode.ShuffledNode step : plan.shuffles()) {
      int stated =
          plan.logical().sinks().stream()
              .filter(sink -> sink.statement().equals(step.statement()))
              .mapToInt(sink -> requireNonNullElse(sink.relation().topic().partitions(), 1))
              .max()
              .orElseThrow();
      boolean hasOneGroup =
          step instanceof PlanNode.AggregateNode aggregate
              && aggregate.keys().stream().allMatch(Literal.class::isInstance);
      int ofSources =
          LogicalPlan.sourcesOf(step).stream()
              .mapToInt(scan -> partitions.applyAsInt(scan.relation().topic().name()))
              .max()
              .orElseThrow();
      shuffles.put(step.stateName(), hasOneGroup ? 1 : Math.max(stated, ofSources));
    }
    return shuffles;
  }

  static StoredPlan read(byte[] json) {
    try {
      JsonNode tree = JSON.readTree(json);
      if (tree.path("version").asInt() != VERSION) {
        throw new MisconfigurationException(
            "the script's stored plan has version "
                + tree.path("version")
                + ", which a later Tenon Connect wrote; upgrade this worker");
      }
      return JSON.treeToValue(tree, StoredPlan.class);
    } catch (IOException e) {
      throw new MisconfigurationException(
          "the script's plan topic holds something other than a plan", e);
    }
  }

  byte[] write() {
    return JSON.valueToTree(this).toString().getBytes(UTF_8);
  }

  /** Throws {@link OptionException} unless the script can go on from the state of this plan. */
  void requireCompatible(PhysicalPlan plan, ApplicationNames names) {
    String cure = cure(names);
    Map<String, List<String>> current = describe(plan);
    for (PlanNode.SinkNode sink : plan.logical().sinks()) {
      String name = sink.statement().toLowerCase(Locale.ROOT);
      List<String> stored = statements.get(name);
      if (stored == null) {
        throw SqlOptions.mistake(
            sink.relation().location(),
            "the statement "
                + sink.statement()
                + " is new, and would miss what the connector has read"
                + cure);
      } else if (!stored.equals(current.get(name))) {
        String step =
            stored.stream()
                .filter(line -> !requireNonNull(current.get(name)).contains(line))
                .findFirst()
                .orElse(String.join("; ", stored));
        throw SqlOptions.mistake(
            sink.relation().location(),
            "the statement has changed, and its state and results were made by: " + step + cure);
      }
    }
    for (String name : statements.keySet()) {
      if (!current.containsKey(name)) {
        throw new OptionException(
            SqlOptions.SQL,
            "the statement "
                + name
                + " has been removed, and the connector's tasks are laid out for it"
                + cure);
      }
    }
  }

  private static Map<String, List<String>> describe(PhysicalPlan plan) {
    Map<String, List<String>> statements = new TreeMap<>();
    plan.logical()
        .sinks()
        .forEach(
            sink ->
                statements.put(sink.statement().toLowerCase(Locale.ROOT), PlanText.of(sink, plan)));
    return statements;
  }
}
