package io.tenon.connect.sql.streams;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.sql.deployment.ApplicationNames;
import io.tenon.connect.sql.deployment.Deployer;
import io.tenon.connect.sql.execution.TaskEnvironment;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Measures each statement's lag and state, for its metrics. */
final class ProgressMonitor {
  private final TaskEnvironment task;
  private final ApplicationNames names;
  private final TopicAdmin admin;
  private final Deployer deployer;

  ProgressMonitor(
      TaskEnvironment task, ApplicationNames names, TopicAdmin admin, Deployer deployer) {
    this.task = task;
    this.names = names;
    this.admin = admin;
    this.deployer = deployer;
  }

  void update(StreamsInstance streams) {
    Map<String, Long> lags = lagsByTopic(streams.assignment());
    Map<String, Long> sizes = streams.storeBytes();
    for (PlanNode.SinkNode sink : task.plan().logical().sinks()) {
      Set<String> topics = new HashSet<>();
      Set<String> stores = new HashSet<>();
      Set<String> statements = new HashSet<>();
      // The state of an earlier statement is counted there, but its lag delays this one too.
      for (PlanNode step : LogicalPlan.lineage(sink)) {
        if (step instanceof PlanNode.ShuffledNode shuffled) {
          topics.add(names.shuffleTopic(shuffled.stateName()));
          statements.add(shuffled.statement());
          if (shuffled.statement().equals(sink.statement())) {
            stores.add(shuffled.stateName());
          }
        } else if (step instanceof PlanNode.ScanNode scan) {
          topics.add(scan.relation().topic().name());
          if (task.plan().readersOf(scan).contains(sink.statement())) {
            stores.add(scan.stateName());
          }
        }
      }
      long waiting =
          statements.stream().mapToLong(each -> task.metricsOf(each).waitingBlocks.sum()).sum();
      task.metricsOf(sink.statement()).update(waiting + sum(topics, lags), sum(stores, sizes));
    }
  }

  private static long sum(Set<String> names, Map<String, Long> numbers) {
    return names.stream().mapToLong(name -> numbers.getOrDefault(name, 0L)).sum();
  }

  private Map<String, Long> lagsByTopic(List<TopicPartition> partitions) {
    Map<String, Long> lags = new HashMap<>();
    if (!partitions.isEmpty()) {
      Map<TopicPartition, Long> positions = admin.starts(partitions);
      deployer
          .committed()
          .forEach(
              (partition, offset) ->
                  positions.computeIfPresent(
                      partition, (same, start) -> Math.max(start, offset.offset())));
      admin
          .ends(partitions, IsolationLevel.READ_COMMITTED)
          .forEach(
              (partition, end) ->
                  lags.merge(
                      partition.topic(),
                      Math.max(0, end - positions.getOrDefault(partition, end)),
                      Long::sum));
    }
    return lags;
  }
}
