"""Finds text that is cut off or that lies on other text."""

_FAULTS = """(root) => {
    const SLACK = 1.5;
    const faults = [];
    const frame = root.getBoundingClientRect();
    const texts = [];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
        const [words, parent] = [node.textContent.trim(), node.parentElement];
        if (!words || parent.closest("select, datalist")) continue;
        if (!parent.checkVisibility({ visibilityProperty: true })) continue;
        const range = document.createRange();
        range.selectNodeContents(node);
        for (const whole of range.getClientRects()) {
            // A line's box is taller than its letters.
            const inset = whole.height / 4;
            const box = { ...whole.toJSON(), top: whole.top + inset, bottom: whole.bottom - inset };
            // Text that gives way on purpose is whole in its tooltip.
            const shortened = parent.closest(".ow-shortened, .ow-why");
            const excused = { x: !!shortened, y: false };
            for (let at = parent; root.contains(at); at = at.parentElement) {
                const [style, edge] = [getComputedStyle(at), at.getBoundingClientRect()];
                const axes = [["x", "left", "right"], ["y", "top", "bottom"]];
                for (const [axis, from, to] of axes) {
                    const overflow = style[`overflow${axis.toUpperCase()}`];
                    if (overflow === "visible" && at !== root) continue;
                    excused[axis] ||= /auto|scroll/.test(overflow) || at.matches(".ow-spacer");
                    const cut = box[from] < edge[from] - SLACK || box[to] > edge[to] + SLACK;
                    if (cut && !excused[axis]) faults.push(`cut off: ${words}`);
                    box[from] = Math.max(box[from], edge[from]);
                    box[to] = Math.min(box[to], edge[to]);
                }
            }
            const holder = parent.closest("button, .ow-cell")?.getBoundingClientRect();
            const spills = holder && (box.left < holder.left - 1 || box.right > holder.right + 1);
            if (spills && box.left < box.right) faults.push(`spills: ${words}`);
            // These have an opaque ground, and are meant to cover what lies under them.
            const layer = parent.closest(".ow-popover, .ow-lead, .ow-line-head, .ow-table thead");
            texts.push({ ...box, node, words, layer });
        }
    }
    texts.forEach((one, place) => {
        for (const other of texts.slice(place + 1)) {
            const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
            const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
            const apart = one.node !== other.node && one.layer === other.layer;
            if (apart && across > SLACK && down > SLACK) {
                faults.push(`overlap: ${one.words} / ${other.words}`);
            }
        }
    });
    const ruler = new OffscreenCanvas(1, 1).getContext("2d");
    for (const input of root.querySelectorAll("input:is([type=number], [placeholder])")) {
        const [style, words] = [getComputedStyle(input), input.value || input.placeholder];
        ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
        const padding = parseFloat(style.paddingLeft) + parseFloat(style.paddingRight);
        if (input.clientWidth && ruler.measureText(words).width > input.clientWidth - padding) {
            faults.push(`cut off: ${words}`);
        }
    }
    for (const part of root.querySelectorAll("section, .ow-popover, .ow-header button")) {
        const { left, right } = part.getBoundingClientRect();
        if (left < frame.left || right > frame.right) faults.push(`outside: ${part.className}`);
    }
    return [...new Set(faults)];
}"""


def faults_of(widget):
    return widget.root.evaluate(_FAULTS)
