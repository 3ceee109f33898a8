package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.kafka.ConnectWorker;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The resources that a worker holds, as {@link WorkerProbe} reports them.
 *
 * @param files the number of open files and sockets
 * @param objects the bytes that the live objects of each class take
 */
record ResourceSnapshot(
    int files,
    List<String> threads,
    Map<String, Long> objects,
    List<String> beans,
    List<String> metrics) {
  static ResourceSnapshot of(ConnectWorker worker) {
    Map<String, String> report =
        worker
            .api()
            .validate(Map.of("connector.class", WorkerProbe.class.getName(), "name", "probe"));
    return new ResourceSnapshot(
        Integer.parseInt(report.get("files")),
        report.get("threads").lines().toList(),
        report
            .get("objects")
            .lines()
            .map(line -> line.strip().split(" +"))
            .filter(words -> words[0].matches("\\d+:"))
            .collect(
                Collectors.toMap(words -> words[3], words -> Long.valueOf(words[2]), Long::sum)),
        report.get("beans").lines().toList(),
        report.get("metrics").lines().toList());
  }

  /** Returns the classes that take more heap than before, with the largest growth first. */
  List<Map.Entry<String, Long>> growthSince(ResourceSnapshot before) {
    return objects.entrySet().stream()
        .map(
            type ->
                Map.entry(
                    type.getKey(),
                    type.getValue() - before.objects.getOrDefault(type.getKey(), 0L)))
        .filter(type -> type.getValue() > 0)
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .toList();
  }

  long heap() {
    return objects.values().stream().mapToLong(bytes -> bytes).sum();
  }
}
