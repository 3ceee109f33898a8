package io.tenon.connect.it.campaign;

import java.util.List;
import java.util.Random;

/** A flow into the table {@code t}, which refuses a negative {@code n}. */
abstract class SinkFlow extends TopicFlow {
  static final String CHECK = "CONSTRAINT positive CHECK (n >= 0)";

  final Target target;

  SinkFlow(Rig rig, String name, Target target, Guarantee guarantee) {
    super(
        rig,
        name,
        target.isClickHouse() ? "ClickHouseTableSinkConnector" : "JdbcTableSinkConnector");
    this.target = target;
    config.putAll(target.login());
    set(
        "topics=" + name,
        "table.name.format=t",
        "delivery.guarantee=" + guarantee,
        "consumer.override.isolation.level=read_committed",
        "errors.tolerance=all",
        "errors.log.enable=true",
        "errors.deadletterqueue.context.headers.enable=true");
  }

  /** For the converter, for the coercion, or for the database to refuse. */
  static String badJson(Random random) {
    return List.of("{'n':", "{'n':'many'}", "{'n':-1}").get(random.nextInt(3));
  }

  @Override
  final long progress() {
    return rig.topics.committedBy(name);
  }

  @Override
  final boolean isDone() {
    return progress() == sent();
  }

  @Override
  void alter(int change) {
    target.alter("t", change);
  }
}
