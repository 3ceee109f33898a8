package io.tenon.connect.campaign;

import io.tenon.connect.localstack.ConnectWorker;
import java.util.List;
import java.util.Map;

/**
 * What a worker holds, as {@link WorkerProbe} tells it.
 *
 * @param heap bytes in use after a collection
 * @param files open files and sockets
 */
record Footprint(
    long heap, int files, List<String> threads, List<String> beans, List<String> metrics) {
  static Footprint of(ConnectWorker worker) {
    Map<String, String> report =
        worker
            .api()
            .validate(Map.of("connector.class", WorkerProbe.class.getName(), "name", "probe"));
    return new Footprint(
        Long.parseLong(report.get("heap")),
        Integer.parseInt(report.get("files")),
        report.get("threads").lines().toList(),
        report.get("beans").lines().toList(),
        report.get("metrics").lines().toList());
  }
}
