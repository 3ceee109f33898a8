package io.tenon.connect.sql.streams;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.sql.deployment.ApplicationNames;
import io.tenon.connect.sql.deployment.Deployer;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.runtime.TaskEnvironment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
      long lag = 0;
      long bytes = 0;
      // The state of an earlier statement is counted there, but its lag delays this one too.
      boolean isOwn = true;
      for (PlanNode step : LogicalPlan.lineage(sink)) {
        if (step instanceof PlanNode.StatementNode start) {
          isOwn = start.statement().equals(sink.statement());
        } else if (step instanceof PlanNode.AggregateNode aggregate) {
          lag += lags.getOrDefault(names.shuffleTopic(aggregate.stateName()), 0L);
          bytes +=
              aggregate.statement().equals(sink.statement())
                  ? sizes.getOrDefault(aggregate.stateName(), 0L)
                  : 0;
        } else if (step instanceof PlanNode.ScanNode scan) {
          lag += lags.getOrDefault(scan.relation().topic().name(), 0L);
          bytes += isOwn ? sizes.getOrDefault(scan.stateName(), 0L) : 0;
        }
      }
      requireNonNull(task.metrics().get(sink.statement())).update(lag, bytes);
    }
  }

  private Map<String, Long> lagsByTopic(List<TopicPartition> partitions) {
    Map<String, Long> lags = new HashMap<>();
    if (!partitions.isEmpty()) {
      Map<TopicPartition, Long> positions = admin.starts(partitions);
      deployer
          .committed()
          .forEach(
              (partition, offset) ->
                  positions.computeIfPresent(partition, (same, start) -> Math.max(start, offset)));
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
