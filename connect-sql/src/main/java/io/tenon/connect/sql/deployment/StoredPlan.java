package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.deployment.StoredApplication.StoredStatement;
import io.tenon.connect.sql.physical.PlanHistory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a script's state was built by, as it is kept in the plan topic. It is a stored format.
 *
 * @param revision how often the script has been changed
 * @param lastApplication the highest number that an application has had
 * @param obsoleteTopics the internal topics of removed statements, which may still have to be
 *     deleted
 * @param inferred the schemas from which sources have their columns, as in {@link SqlOptions}
 */
record StoredPlan(
    int version,
    int revision,
    int lastApplication,
    List<StoredApplication> applications,
    Set<String> obsoleteTopics,
    Map<String, String> inferred) {
  private static final int VERSION = 3;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  /** The plan of a connector that has never run. Its first script makes revision 0. */
  static final StoredPlan NONE = new StoredPlan(VERSION, -1, 0, List.of(), Set.of(), Map.of());

  /** Version 1 has one application, and one text for each statement. */
  private record Version1(
      int version,
      Map<String, List<String>> statements,
      Map<String, Integer> shuffles,
      Map<String, Integer> tables,
      Map<String, List<Long>> firstEnds,
      Map<String, String> internalTopics,
      Map<String, String> resultTables) {
    StoredPlan migrate() {
      Map<String, StoredStatement> texts = new TreeMap<>();
      statements.forEach((name, text) -> texts.put(name, new StoredStatement(text, List.of())));
      StoredApplication only =
          new StoredApplication(
              1,
              texts,
              Set.of(),
              Set.of(),
              PlanHistory.NONE,
              shuffles,
              tables,
              firstEnds,
              internalTopics,
              resultTables);
      return new StoredPlan(VERSION, 0, 1, List.of(only), Set.of(), Map.of());
    }
  }

  static StoredPlan read(byte[] json) {
    try {
      JsonNode tree = JSON.readTree(json);
      return switch (tree.path("version").asInt()) {
        case 1 -> JSON.treeToValue(tree, Version1.class).migrate();
        case 2 -> {
          // In version 2, every source lists its columns.
          ((ObjectNode) tree).put("version", VERSION).putObject("inferred");
          yield JSON.treeToValue(tree, StoredPlan.class);
        }
        case VERSION -> JSON.treeToValue(tree, StoredPlan.class);
        default ->
            throw new MisconfigurationException(
                "the script's stored plan has version "
                    + tree.path("version")
                    + ", which a later Tenon Connect wrote; upgrade this worker");
      };
    } catch (IOException e) {
      throw new MisconfigurationException(
          "the script's plan topic holds something other than a plan", e);
    }
  }

  byte[] write() {
    return JSON.valueToTree(this).toString().getBytes(UTF_8);
  }

  /** Returns the plan with these applications. What only the former ones used becomes obsolete. */
  StoredPlan with(int newRevision, List<StoredApplication> next, Set<String> stillObsolete) {
    Set<String> obsolete = new TreeSet<>(stillObsolete);
    applications.forEach(each -> obsolete.addAll(each.internalTopics().keySet()));
    next.forEach(each -> obsolete.removeAll(each.internalTopics().keySet()));
    return new StoredPlan(
        VERSION,
        newRevision,
        next.stream().mapToInt(StoredApplication::number).reduce(lastApplication, Math::max),
        next,
        obsolete,
        inferred);
  }

  StoredPlan withInferred(Map<String, String> schemas) {
    return new StoredPlan(
        version, revision, lastApplication, applications, obsoleteTopics, schemas);
  }
}
