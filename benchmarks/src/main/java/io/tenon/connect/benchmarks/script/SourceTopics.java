package io.tenon.connect.benchmarks.script;

import io.tenon.connect.benchmarks.workload.Customers;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.localstack.kafka.Topics;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The input of one workload. Its topics have one partition each, and their names share a prefix.
 */
public final class SourceTopics implements AutoCloseable {
  private final Topics topics;
  private final String prefix;
  private final Map<String, String> counted = new HashMap<>();
  private long records;

  SourceTopics(Topics topics, String prefix) {
    this.topics = topics;
    this.prefix = prefix;
  }

  /** Sends a record that counts toward the speed. A topic is created for its first record. */
  public void send(String name, long time, @Nullable String key, @Nullable String value) {
    topics.send(new ProducerRecord<>(topic(name), 0, time, key, value));
    records++;
  }

  /** Writes the table of customers, whose records do not count toward the speed. */
  void fillCustomers() {
    Customers.fill(topics, prefix + "customers", ShopOrder.CUSTOMERS);
  }

  String prefix() {
    return prefix;
  }

  long records() {
    return records;
  }

  boolean isReadBy(String group) {
    return topics.committed(group, counted::containsValue) >= records;
  }

  private String topic(String name) {
    String topic = counted.get(name);
    if (topic == null) {
      topic = prefix + name;
      topics.create(topic, 1);
      counted.put(name, topic);
    }
    return topic;
  }

  @Override
  public void close() {
    topics.names().stream().filter(topic -> topic.startsWith(prefix)).forEach(topics::delete);
  }
}
