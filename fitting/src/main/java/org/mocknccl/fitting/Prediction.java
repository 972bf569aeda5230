package org.mocknccl.fitting;

import org.mocknccl.cli.fit.Sweep.Point;

/** What the model says of one measured point. */
record Prediction(Run run, Point point, double timeUs) {
    double errorPercent() {
        return 100 * Math.abs(point.errorOf(timeUs));
    }
}
