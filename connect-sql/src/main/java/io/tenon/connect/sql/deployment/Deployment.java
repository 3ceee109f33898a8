package io.tenon.connect.sql.deployment;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.sql.execution.TopicLimits;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a task needs to know of its script's cluster.
 *
 * @param stateId the ID of the plan topic. A reset deletes that topic, so local state of another ID
 *     is never to be used
 * @param topics the topics that must stay as they are while the task runs
 * @param tables the names of those whose rows are stored by partition
 * @param compactedSources the sources whose first offset can advance without the loss of a row
 * @param firstEnds where each partition of each source ended when the script first started
 * @param limits those of the topics that the script writes
 */
public record Deployment(
    ApplicationNames names,
    String clusterId,
    String stateId,
    List<TopicAdmin.Topic> topics,
    Set<String> tables,
    Set<String> compactedSources,
    Map<String, List<Long>> firstEnds,
    Map<String, Integer> shufflePartitions,
    Map<String, TopicLimits> limits) {
  /**
   * Returns whether a script whose next offset is gone may go on from where the partition now
   * begins. At offset 0 it has read nothing, and what is older than the script was never owed to
   * it.
   */
  public boolean mayResumeAt(String topic, int partition, long offset, long beginning) {
    List<Long> ends = firstEnds.getOrDefault(topic, List.of());
    return offset < beginning
        && (compactedSources.contains(topic)
            || (offset == 0 && partition < ends.size() && beginning <= ends.get(partition)));
  }
}
