package io.tenon.connect.cli.trial;

import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.planner.ScriptPlanner;
import io.tenon.connect.sql.script.ScriptStatement;
import io.tenon.connect.sql.script.ScriptStatement.CreateRelation;
import io.tenon.connect.sql.script.WithProperty;
import io.tenon.connect.sql.topic.FormatClause;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Plans a script again with JSON as the format of its topics. Samples can then be JSON whatever the
 * script says, and no result needs a registry. The steps between the topics stay the same.
 */
final class JsonFormats {

  private JsonFormats() {}

  /** The topics that are named keep their own formats, since their real bytes will be read. */
  static PhysicalPlan plan(CheckedScript script, Set<String> realTopics) {
    LogicalPlan plan = script.plan().logical();
    Map<String, TopicRelation> relations = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.concat(plan.declared().stream(), script.written().stream())
        .forEach(relation -> relations.put(relation.name(), relation));
    Set<String> sourceTopics =
        plan.declared().stream().map(each -> each.topic().name()).collect(Collectors.toSet());
    List<ScriptStatement> statements = new ArrayList<>();
    for (ScriptStatement statement : script.statements()) {
      TopicRelation relation = relations.get(statement.name().value());
      if (statement instanceof CreateRelation create
          && relation != null
          && !realTopics.contains(relation.topic().name())) {
        String topic = relation.topic().name();
        // Two results may share a topic, and each is still shown with only its own records.
        int number = List.copyOf(relations.values()).indexOf(relation);
        statements.add(
            inJson(
                create, relation, sourceTopics.contains(topic) ? topic : "tenon-result-" + number));
      } else {
        statements.add(statement);
      }
    }
    return new PhysicalPlan(ScriptPlanner.plan(statements));
  }

  /** Returns whether writing to the relation's real topic would need a registry. */
  static boolean needsRegistry(TopicRelation relation) {
    return Stream.of(relation.topic().keyFormat(), relation.topic().valueFormat())
        .anyMatch(format -> format.has(MessageFormat.Trait.REGISTRY));
  }

  private static CreateRelation inJson(
      CreateRelation create, TopicRelation relation, String topic) {
    NodeLocation location = create.name().location();
    List<WithProperty> properties = new ArrayList<>(create.properties());
    properties.removeIf(
        property ->
            property.name().equals("KAFKA_TOPIC")
                || FormatClause.PROPERTIES.contains(property.name()));
    properties.add(new WithProperty(location, "FORMAT", "JSON"));
    properties.add(new WithProperty(location, "KAFKA_TOPIC", topic));
    if (!relation.topic().wrapsValue()
        && relation.indexesOf(TopicColumn.RecordPart.VALUE).length == 1) {
      properties.add(new WithProperty(location, "WRAP_SINGLE_VALUE", "false"));
    }
    return create.with(create.columns(), properties);
  }
}
