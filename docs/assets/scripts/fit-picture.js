// Memory through the step, with a slider that says what is alive at each moment.
"use strict";

class FitPicture {
  constructor(figure, say) {
    Object.assign(this, { figure, say, slider: figure.querySelector("input"), plot: figure.querySelector(".plot") });
    this.slider.addEventListener("input", () => this.showMoment());
    for (const type of ["pointerdown", "pointermove"]) {
      this.plot.addEventListener(type, ({ clientX, buttons }) => {
        if (!buttons) return;
        const { left, width } = this.plot.getBoundingClientRect();
        this.slider.value = Math.floor(((clientX - left) / width) * this.moments.length);
        this.showMoment();
      });
    }
  }

  // The tables hold only the two ends of a run of like blocks.
  static withEveryBlock(stops) {
    return stops.flatMap((stop, index) => {
      const next = stops[index + 1];
      if (stop.place === "token") return Array(6).fill(stop);
      if (stop.place !== "block") return [stop, stop];
      if (next?.place !== "block" || next.phase !== stop.phase) return [stop];
      const gap = next.number - stop.number;
      return Array.from({ length: Math.abs(gap) }, (_, i) => ({
        ...stop,
        number: stop.number + i * Math.sign(gap),
        parts: stop.parts.map((bytes, role) => bytes + ((next.parts[role] - bytes) * i) / Math.abs(gap)),
      }));
    });
  }

  draw(stops, roles, room) {
    this.roles = roles;
    const moments = (this.moments = FitPicture.withEveryBlock(stops));
    const totals = moments.map(({ parts }) => FitTable.sum(parts));
    const peak = Math.max(...totals);
    const isRoomFar = room > 4 * peak; // drawn to its scale, the step would be flat
    const top = 1.2 * Math.max(peak, isRoomFar ? 0 : room);
    this.plot.querySelector("svg").setAttribute("viewBox", `0 0 ${moments.length} 100`);
    let floor = moments.map(() => 0);
    for (const path of this.plot.querySelectorAll("path")) {
      const ceiling = moments.map(({ parts }, i) => floor[i] + (100 * parts[roles.indexOf(path.dataset.role)]) / top);
      const forth = ceiling.map((y, x) => `V${100 - y}H${x + 1}`).join("");
      const back = floor.map((y, x) => `V${100 - y}H${x}`).reverse().join("");
      path.setAttribute("d", `M0 ${100 - floor[0]}${forth}${back}Z`);
      floor = ceiling;
    }
    const limit = this.plot.querySelector(".limit");
    limit.classList.toggle("far", isRoomFar);
    limit.style.bottom = isRoomFar ? "" : `${(100 * room) / top}%`;
    limit.firstChild.textContent = this.say(isRoomFar ? "limit far" : "limit", Numbers.size(room));
    this.slider.max = moments.length - 1;
    this.slider.value = this.peakAt = totals.indexOf(peak);
    this.showMoment();
  }

  showMoment() {
    const index = Number(this.slider.value);
    const { phase, place, number, parts } = this.moments[index];
    const where = this.say(`${phase} ${place}`, number);
    const isPeak = this.moments[index] === this.moments[this.peakAt];
    const text = this.say(isPeak ? "at the peak" : "at a moment", where, Numbers.size(FitTable.sum(parts)));
    this.figure.querySelector(".moment").textContent = text;
    this.slider.setAttribute("aria-valuetext", text);
    this.plot.querySelector(".cursor").style.left = `${(100 * (index + 0.5)) / this.moments.length}%`;
    for (const item of this.figure.querySelectorAll("li")) {
      const role = this.roles.indexOf(item.dataset.role);
      item.hidden = this.moments.every((moment) => !moment.parts[role]);
      item.querySelector("b").textContent = Numbers.size(Math.round(parts[role]));
    }
  }
}
