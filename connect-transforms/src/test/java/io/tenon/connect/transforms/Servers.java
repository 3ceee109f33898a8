package io.tenon.connect.transforms;

import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.kafka.KafkaBroker;
import io.tenon.connect.localstack.kafka.Topics;

/** The servers that this module's tests share. Each starts on first use. */
final class Servers {
  static final LocalStack STACK = new LocalStack();

  /** The broker, and a client of it. */
  static final class Kafka {
    static final KafkaBroker BROKER = STACK.broker();
    static final Topics TOPICS = BROKER.topics();

    private Kafka() {}
  }

  private Servers() {}
}
