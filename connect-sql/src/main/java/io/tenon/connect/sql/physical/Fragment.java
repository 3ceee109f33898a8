package io.tenon.connect.sql.physical;

import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.PlanNode.AggregateNode;
import io.tenon.connect.sql.logical.PlanNode.ScanNode;
import java.util.List;

/**
 * The steps that one task runs on one partition of one topic, with no shuffle between them. Each
 * fragment becomes a sub-topology of Kafka Streams.
 */
public sealed interface Fragment {
  /** A name that does not depend on the order of the script's statements. */
  String name();

  /** The topic that it reads. Streams puts the application's ID before the name of a shuffle's. */
  String input();

  /** Returns the topic of a shuffle, without the application's ID. */
  static String shuffleTopic(String stateName) {
    return stateName + "-repartition";
  }

  /** The steps that take the fragment's input. */
  List<? extends PlanNode> heads();

  List<String> stores();

  /** Returns whether any of its stores forgets old keys. */
  boolean hasTtl();

  /** Starts at a source topic, on which several streams and tables may be declared. */
  record SourceFragment(String input, List<ScanNode> heads) implements Fragment {
    @Override
    public String name() {
      return "read-" + input;
    }

    @Override
    public List<String> stores() {
      return heads.stream().filter(ScanNode::isTable).map(ScanNode::stateName).toList();
    }

    @Override
    public boolean hasTtl() {
      return heads.stream().anyMatch(scan -> scan.ttl() != null);
    }
  }

  /** Starts at the shuffle of an aggregate or a join. */
  record ShuffleFragment(PlanNode.ShuffledNode head) implements Fragment {
    @Override
    public String name() {
      return "merge-" + head.stateName();
    }

    @Override
    public String input() {
      return shuffleTopic(head.stateName());
    }

    @Override
    public List<PlanNode.ShuffledNode> heads() {
      return List.of(head);
    }

    @Override
    public List<String> stores() {
      return List.of(head.stateName());
    }

    @Override
    public boolean hasTtl() {
      return head instanceof AggregateNode aggregate && aggregate.ttl() != null;
    }
  }
}
